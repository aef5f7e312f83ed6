"""One solution on one test, as text."""

from collections.abc import Iterable, Iterator, Mapping

from problemsetting.judging.verdicts import Verdict
from problemsetting.stages.inspection import Inspection, Window
from problemsetting.text import format_size
from problemsetting.views.style import Style

_CAPTIONS = {"exchange": "exchange: < from the interactor, > from the solution", "message": "message of the checker"}


def inspection_lines(seen: Inspection, windows: Mapping[str, Window], style: Style) -> Iterator[str]:
    judgement = seen.judgement
    for name, shown in windows.items():
        yield from window_lines(_caption(name, windows), shown, style, judgement.line if name == "output" else 0)
    verdict = style(judgement.verdict, "green" if judgement.verdict is Verdict.AC else "red")
    figures = f"{judgement.cpu_ms / 1000:.2f} s, {format_size(judgement.memory_kib << 10)}"
    yield f"{verdict} {style(f'{seen.solution} on {seen.test}', 'bold')} {style(f'({figures})', 'dim')}"
    yield from (f"  {style(line)}" for line in (judgement.reason, judgement.help) if line)


def _caption(stream: str, streams: Iterable[str]) -> str:
    run, _, name = stream.rpartition("-")
    later_inputs = sum(each.endswith("-input") for each in streams)
    if not run and later_inputs and name in ("exchange", "output", "stderr"):
        run = f"run-{later_inputs + 1}"
    caption = _CAPTIONS.get(name, name)
    return f"{run.replace('-', ' ')}, {caption}" if run else caption


def window_lines(caption: str, shown: Window, style: Style, marked_line: int = 0) -> Iterator[str]:
    yield f"{style(caption, 'bold')} {style(f'({format_size(shown.size)})' if shown.size else '(empty)', 'dim')}"
    width = len(str(shown.first_line + len(shown.lines)))
    for number, line in enumerate(shown.lines, shown.first_line):
        yield f"  {style(f'{number:{width}} |', 'dim')} {style(line, 'red' if number == marked_line else None)}"
    if shown.more:
        yield style(f"  {'':{width}} ...", "dim")
