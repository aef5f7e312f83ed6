"""Put work that passed the gate into the problem: all of it, or on a failure none."""

import itertools
import shlex
from contextlib import suppress
from pathlib import Path

from problemsetting.construct.draft import Draft
from problemsetting.construct.findings import Candidate, Findings
from problemsetting.construct.known import Known
from problemsetting.construct.report import report_text
from problemsetting.model.descriptor_editor import NewEntry
from problemsetting.model.names import SAMPLE_SET
from problemsetting.stages.adding import add_entries
from problemsetting.stages.context import Context
from problemsetting.stages.io_folder import replace_with_bytes
from problemsetting.text import to_bytes


async def merge(context: Context, known: Known, draft: Draft, findings: Findings, set_name: str) -> Path:
    """Returns the report's path. The descriptor goes last, so it never names a file that is not there."""
    problem, store = context.problem, context.engine.store
    additions: dict[str, list[NewEntry]] = {set_name: _entries(findings.kept)}
    legal_samples = [case for case in known.samples if case in known.legal and case.input]
    if legal_samples and not any(case.id.is_sample for case in context.all_tests) and set_name != SAMPLE_SET:
        texts = (store.read(case.input).decode("utf-8", "surrogateescape") for case in legal_samples if case.input)
        additions = {SAMPLE_SET: [{"input": text[:-1], "note": "from the statement"} for text in texts], **additions}
    made: list[Path] = []
    try:
        for name, data in draft.files.items():
            top, _, rest = name.partition("/")
            _create(problem.part(top) / rest, data, made)
        first = (await add_entries(context, additions))[set_name]
    except BaseException:
        for path in reversed(made):
            with suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
        raise
    for number, candidate in enumerate(findings.kept, first):
        candidate.name = f"{set_name}/{number}"
    paths = (problem.folder / f"REPORT{f'-{number}' * (number > 1)}.md" for number in itertools.count(1))
    report = next(path for path in paths if not path.exists())
    _create(report, to_bytes(report_text(problem.name, f"checkers/{draft.validator.name}", findings)), made)
    return report


def _create(path: Path, data: bytes, made: list[Path]) -> None:
    for folder in reversed([each for each in path.parents if not each.exists()]):
        folder.mkdir()
        made.append(folder)
    if not path.exists():
        replace_with_bytes(path, data)
        made.append(path)


def _entries(kept: list[Candidate]) -> list[NewEntry]:
    """An entry with a count stays one entry, or splits where one of its tests was dropped."""
    entries: list[NewEntry] = []
    for _, run in itertools.groupby(
        enumerate(kept),
        lambda pair: (id(pair[1].case.call and pair[1].case.call.entry), int(pair[1].case.id.stem) - pair[0]),
    ):
        calls = [candidate.case.call for _, candidate in run if candidate.case.call]
        entry, seed = calls[0]
        fields: dict[str, object] = {"input": entry.input}
        if entry.generator:
            given = {"args": shlex.join(entry.args or ()), "input": entry.input, "count": len(calls) > 1 and len(calls)}
            fields = {"generator": entry.generator} | {key: value for key, value in given.items() if value}
            if seed is not None:
                fields["seed"] = int(seed) if seed.isascii() and seed.isdecimal() and seed == str(int(seed)) else seed
        entries.append(fields | {"note": entry.note})
    return entries
