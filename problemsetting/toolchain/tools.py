"""Find compilers and interpreters, and learn what tells one from another."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Engine
from problemsetting.engine.slots import Urgency
from problemsetting.engine.step import Executable, Outcome, Step, digest_of
from problemsetting.model.languages import Language, split_words, traits_of
from problemsetting.process.command import MIB, Limits
from problemsetting.text import excerpt

BUILD_LIMITS = Limits(cpu_ms=120_000, wall_ms=240_000, memory_mib=4096, stack_mib=64, output_bytes=1024 * MIB)

# These change what a compiler makes, or which compiler a version manager's stand-in starts.
_BUILD_VARIABLES = (
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "SDKROOT", "DEVELOPER_DIR", "JAVA_HOME"),
    *("RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "CARGO_HOME", "PYENV_ROOT", "PYENV_VERSION"),
)
_VERSION_CHOICES = (".pyenv/version", ".rustup/settings.toml", ".tool-versions", ".config/mise/config.toml")


@dataclass(frozen=True)
class Tool:
    command: tuple[str, ...]  # an absolute path, then any words that the user put after it
    identity: str
    version: str

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version.lower()


def build_environment() -> dict[str, str]:
    # With huge pages a compiler spends a little less time in page faults. Other C libraries ignore the variable.
    tuned = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    return tuned | {name: os.environ[name] for name in _BUILD_VARIABLES if name in os.environ}


def _is_installed(name: str) -> bool:
    """Windows comes with a python3 that only opens its store."""
    return "WindowsApps" not in (shutil.which(name) or "WindowsApps")


def _stamp(path: str | Path) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


class Tools:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._found: dict[tuple[str, ...], Tool] = {}

    async def compiler(self, language_name: str, language: Language) -> Tool:
        traits = traits_of(language_name)
        if chosen := language.compiler or os.environ.get(traits.compiler_variable, ""):
            # A path with spaces needs no quotes if it is the whole command.
            return await self.named([chosen] if shutil.which(chosen) else split_words(chosen), language_name)
        if not traits.compilers:
            message = f"the language {language_name} uses {{compiler}} but sets none"
            raise BonError("bad-settings", message, help=f"Set compiler under [languages.{language_name}].")
        return await self.named([next(filter(_is_installed, traits.compilers), traits.compilers[0])], language_name)

    async def named(self, words: list[str], language_name: str) -> Tool:
        if (key := (language_name, *words)) not in self._found:
            self._found[key] = await self._identify(words, language_name)
        return self._found[key]

    async def ask(self, tool: Tool, *args: str) -> Outcome:
        """Put a question to a tool. The reply is cached until the tool changes."""
        step = Step(Executable(tool.command, env=build_environment(), tool=tool.identity), BUILD_LIMITS, args)
        return await self._engine.run(step, f"probe {os.path.basename(tool.command[0])}", Urgency.NEEDED_BUILD)

    async def _identify(self, words: list[str], language_name: str) -> Tool:
        traits = traits_of(language_name)
        advice = traits.how_to_install or f"Install it, or change [languages.{language_name}] in bon.toml."
        found = shutil.which(os.path.expanduser(words[0]))
        if found is None:
            raise BonError("missing-tool", f"{words[0]} is not installed, or not on PATH", help=advice)
        path = os.path.abspath(found)
        choices = [_stamp(os.path.expanduser(f"~/{name}")) for name in _VERSION_CHOICES]
        tool = Tool((path, *words[1:]), digest_of(path, _stamp(path), choices), "")
        if traits.is_python:
            # A version manager's stand-in can take longer to start than a solution takes to run.
            outcome = await self.ask(tool, "-c", "import sys; print(sys.executable)")
            if os.path.isfile(real := self._reply(outcome)):
                path, tool = real, Tool((real, *words[1:]), digest_of(real, _stamp(real)), "")
        outcome = await self.ask(tool, traits.version_flag)
        if not outcome.succeeded and traits.compilers:
            raise BonError("missing-tool", f"{words[0]} does not run", excerpt=excerpt(outcome.stderr), help=advice)
        version = self._reply(outcome)
        # Each virtual environment has packages of its own, so an interpreter's place is part of what it is.
        place = path if traits.is_python else ""
        return Tool(tool.command, digest_of(version, _stamp(path), place), version)

    def _reply(self, outcome: Outcome) -> str:
        return os.fsdecode(self._engine.store.head(outcome.stdout) or outcome.stderr).partition("\n")[0].strip()
