"""Find compilers and interpreters, and learn what tells one from another."""

import asyncio
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Engine
from problemsetting.engine.slots import Urgency
from problemsetting.engine.step import Executable, Outcome, Step, digest_of
from problemsetting.model.languages import Language, Traits, split_words, traits_of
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


def _is_wrapper(path: str, more_words: Sequence[str]) -> bool:
    """Whether a command only starts another: a script, ccache and its like, or a program with a compiler after it."""
    if any(not word.startswith("-") for word in more_words[:1]):
        return True
    with suppress(OSError), open(path, "rb") as file:
        if file.read(2) == b"#!":
            return True
    return Path(os.path.realpath(path)).stem.lower() in ("ccache", "sccache", "distcc", "icecc")


def _question(tool: Tool, args: Sequence[str]) -> Step:
    return Step(Executable(tool.command, env=build_environment(), tool=tool.identity), BUILD_LIMITS, tuple(args))


class Tools:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._found: dict[tuple[str, ...], Tool] = {}
        self._identifying: defaultdict[tuple[str, ...], asyncio.Lock] = defaultdict(asyncio.Lock)

    async def compiler(self, language_name: str, language: Language) -> Tool:
        traits = traits_of(language_name)
        if chosen := language.compiler.strip() or os.environ.get(traits.compiler_variable, "").strip():
            try:
                # A path with spaces needs no quotes if it is the whole command.
                words = [chosen] if shutil.which(chosen) else split_words(chosen)
            except ValueError as error:  # a settings file has been checked for this already
                message = f"{traits.compiler_variable} cannot be split into words: {str(error).lower()}"
                raise BonError(
                    "bad-environment", message, help="Set it to a compiler's command, or unset it."
                ) from None
            return await self.named(words, language_name)
        if not traits.compilers:
            message = f"the language {language_name} uses {{compiler}} but sets none"
            raise BonError("bad-settings", message, help=f"Set compiler under [languages.{language_name}].")
        return await self.named([next(filter(_is_installed, traits.compilers), traits.compilers[0])], language_name)

    async def named(self, words: list[str], language_name: str) -> Tool:
        key = (language_name, *words)
        async with self._identifying[key]:
            if key not in self._found:
                self._found[key] = await self._identify(words, language_name)
        return self._found[key]

    async def ask(self, tool: Tool, *args: str) -> Outcome:
        """Put a question to a tool. The reply is cached until the tool changes."""
        label = f"probe {os.path.basename(tool.command[0])}"
        return await self._engine.run(_question(tool, args), label, Urgency.NEEDED_BUILD)

    async def _identify(self, words: list[str], language_name: str) -> Tool:
        traits = traits_of(language_name)
        advice = traits.how_to_install or f"Install it, or change [languages.{language_name}] in bon.toml."
        found = shutil.which(os.path.expanduser(words[0]))
        if found is None:
            raise BonError(
                "missing-tool", f"{words[0] or 'an empty command'} is not installed, or not on PATH", help=advice
            )
        path = os.path.abspath(found)
        choices = [_stamp(os.path.expanduser(f"~/{name}")) for name in _VERSION_CHOICES]
        tool = Tool((path, *words[1:]), digest_of(path, _stamp(path), choices), "")
        # A wrapper stays the same when what it starts changes, so it is asked afresh in each run.
        is_wrapper = _is_wrapper(path, words[1:])
        if traits.is_python:
            # A version manager's stand-in can take longer to start than a solution takes to run.
            question = ("-c", "import sys; print(sys.executable)")
            afresh = is_wrapper and "shims" not in Path(path).parts
            outcome = await (self._engine.probe(_question(tool, question)) if afresh else self.ask(tool, *question))
            if os.path.isfile(real := self._reply(outcome)):
                path, tool = real, Tool((real, *words[1:]), digest_of(real, _stamp(real)), "")
        else:
            tool = replace(tool, identity=digest_of(tool.identity, await self._behind(tool, traits, is_wrapper)))
        outcome = await self.ask(tool, traits.version_flag)
        if not outcome.succeeded and traits.compilers:
            self._engine.forget(_question(tool, [traits.version_flag]))
            raise BonError("missing-tool", f"{words[0]} does not run", excerpt=excerpt(outcome.stderr), help=advice)
        return Tool(tool.command, digest_of(self._reply(outcome), tool.identity), self._reply(outcome))

    async def _behind(self, tool: Tool, traits: Traits, is_wrapper: bool) -> object:
        """Stands for the programs that a compiler's command really starts, and the flags that it adds."""
        if traits.c_family:
            question: tuple[str, ...] = ("-###", "-E", "-x", "c++" if traits.compiler_variable == "CXX" else "c", "-")
        elif os.path.basename(tool.command[0]).startswith("rustc"):
            question = ("--print", "sysroot")
        elif is_wrapper:
            question = (traits.version_flag,)
        else:
            return None
        outcome = await (self._engine.probe(_question(tool, question)) if is_wrapper else self.ask(tool, *question))
        reply = os.fsdecode(self._engine.store.head(outcome.stdout) + outcome.stderr)
        started = re.findall(r'^ "?((?:/|[A-Za-z]:)[^"\n]*?)"? ["-]', reply, re.MULTILINE)
        sysroot_compiler = (
            shutil.which("rustc", path=os.path.join(reply.strip(), "bin")) if "sysroot" in question else None
        )
        return reply, [_stamp(path) for path in [*started, *filter(None, [sysroot_compiler])]]

    def _reply(self, outcome: Outcome) -> str:
        return os.fsdecode(self._engine.store.head(outcome.stdout) or outcome.stderr).partition("\n")[0].strip()
