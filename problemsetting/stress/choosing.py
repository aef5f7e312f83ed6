"""Choose a stress test's sources: the generator that the setter names, or else the problem's own."""

import re
from pathlib import Path

from problemsetting.diagnostics import BonError
from problemsetting.model.descriptor import Entry
from problemsetting.model.languages import split_words
from problemsetting.stages.context import Context
from problemsetting.stages.formats import FormatGenerator
from problemsetting.stages.generator import ProgramGenerator, open_generator
from problemsetting.stress.sources import FormatInputs, ProgramInputs, Source
from problemsetting.toolchain.roles import FormatSource, find_generator, formats_in

_INTEGER = re.compile(r"(?<![\w.-])-?[0-9]{1,18}(?![\w.])")
_SMALL = 1000
_ENTRIES_OF_A_GENERATOR = 12


def named_source(context: Context, spec: str) -> Source:
    """`FORMAT.toml N=1..5`, `gen.cpp 2..30`, or `gen.cpp ARGS <<< INPUT`."""
    try:
        name, *words = split_words(spec)
    except ValueError:
        raise BonError("usage", f"--generator {spec!r} cannot be split into a name and its parameters") from None
    folder = context.problem.generators_folder
    if not (folder / name).is_file() and (as_typed := Path.cwd() / name).is_file():
        name = str(as_typed)
    generator = open_generator(context, name)
    if isinstance(generator, FormatGenerator):
        return FormatInputs(generator.file, name, words)
    assert isinstance(generator, ProgramGenerator)
    name = (
        generator.program.path.relative_to(folder).as_posix() if generator.program.path.is_relative_to(folder) else name
    )
    entry = Entry(0, 1, generator=name)
    used = [each for each in _entries(context) if (each.generator or "").lower() == name.lower()]
    if "<<<" in words:
        split = words.index("<<<")
        entry = entry._replace(args=words[:split], input=" ".join(words[split + 1 :]))
    elif not words and used:
        entry = min(used, key=_magnitude)
    elif any(each.args for each in used) or (not used and re.search(rb"\barg[sv]\b", generator.program.source)):
        entry = entry._replace(args=words, input=used[0].input if used and all(each.input for each in used) else "")
    else:
        entry = entry._replace(input=" ".join(words))
    return ProgramInputs(context, generator, entry)


def own_sources(context: Context) -> list[Source]:
    problem = context.problem
    formats = [each for each in context.roles.checks if isinstance(each, FormatSource)]
    formats += formats_in(problem, problem.generators_folder)
    sources: list[Source] = [FormatInputs(FormatGenerator(context, each).file, each.name, ()) for each in formats]
    for name in problem.descriptor.generators() if problem.descriptor else ():
        if find_generator(problem, name) in (each.path for each in formats):
            continue
        generator = open_generator(context, name)
        if isinstance(generator, FormatGenerator):
            sources.append(FormatInputs(generator.file, name, ()))
            continue
        assert isinstance(generator, ProgramGenerator)
        calls = {(tuple(each.args or ()), each.input): each for each in _entries(context) if each.generator == name}
        for entry in sorted(calls.values(), key=_magnitude)[:_ENTRIES_OF_A_GENERATOR]:
            # Only input checks can vouch for a call that the setter never made.
            if context.roles.checks:
                scaled = entry._replace(args=list(map(_as_ranges, entry.args or ())), input=_as_ranges(entry.input))
                sources.append(ProgramInputs(context, generator, scaled, guessed=True))
            elif _magnitude(entry) <= _SMALL or entry is min(calls.values(), key=_magnitude):
                sources.append(ProgramInputs(context, generator, entry))
    if not sources:
        advice = "Add a generator to the descriptor, or a Jen format to checkers/, or name one with --generator."
        raise BonError("no-generator", "the problem has no generator to stress it with", help=advice)
    return sources


def _entries(context: Context) -> list[Entry]:
    descriptor = context.problem.descriptor
    return [entry for entries in descriptor.sets.values() for entry in entries] if descriptor else []


def _magnitude(entry: Entry) -> int:
    """A guess at the size of an entry's test: its first number is usually that."""
    found = _INTEGER.search(" ".join([*(entry.args or ()), entry.input]))
    return abs(int(found[0])) if found else 0


def _as_ranges(text: str) -> str:
    """Each number may be as large as the setter made it, or smaller."""
    return _INTEGER.sub(lambda found: f"{1 if int(found[0]) > 0 else -1}..{found[0]}" if int(found[0]) else "0", text)
