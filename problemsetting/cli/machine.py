"""`bon doctor` and `bon clean`: the commands about this machine, not about a problem."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from problemsetting.cli.parameters import Json
from problemsetting.cli.running import Exit, conclude, interruptible, with_engine
from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Engine
from problemsetting.engine.folder import CacheFolder, default_location
from problemsetting.model.problem import load_workspace_settings
from problemsetting.model.settings import settings_from
from problemsetting.model.workspace import find_workspace
from problemsetting.stages.results import RunReport
from problemsetting.text import format_size
from problemsetting.toolchain.doctor import Fact, examine_machine
from problemsetting.version import VERSION
from problemsetting.views.doctor import doctor_lines


def doctor(json: Json = False) -> Exit:
    """Say which compilers are installed and which limits are enforced."""
    workspace = None
    with suppress(BonError):
        workspace = find_workspace(Path.cwd())

    async def examine(engine: Engine) -> list[Fact]:
        table = load_workspace_settings(workspace, engine.entries.remember).table if workspace else {}
        return await examine_machine(engine, settings_from(table).languages)

    facts = with_engine(examine)
    extra = {"version": VERSION, "facts": [asdict(fact) for fact in facts]}
    return conclude(RunReport(), json=json, extra=extra, lines=lambda style: doctor_lines(facts, style))


def clean(json: Json = False) -> Exit:
    """Empty the cache, once no other bon is using it. Your files stay as they are."""
    folder = CacheFolder(default_location())
    freed = interruptible(folder.empty)
    said = f"Emptied {folder.root}: {format_size(freed)} freed."
    return conclude(RunReport(), json=json, extra={"freed_bytes": freed}, lines=lambda style: [style(said)])
