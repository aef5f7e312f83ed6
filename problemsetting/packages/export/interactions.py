"""A sample as Kattis shows it: `<` starts a line from the judge, `>` one from the solution, and `---` a new run."""

from problemsetting.judging.test import Test
from problemsetting.packages.export.problem import ExportProblem
from problemsetting.text import read_clean


async def interaction(problem: ExportProblem, test: Test) -> bytes:
    """The setter's own file for this sample, or else what the main solution and the judge really say."""
    own = problem.problem.part(f"io/{test.id}.interaction")
    if own.is_file():
        return read_clean(own, problem.problem.workspace.label(own))
    assert problem.roles.main
    jury, read = problem.jury, problem.engine.store.read
    built = await jury.build(problem.roles.main.program)
    runs = []
    for transcript in await jury.exchanges(built, test, problem.time_limit_ms):
        runs.append(b"".join(line[:1] + line[2:] + b"\n" for line in read(transcript).splitlines()))
    if problem.settings.runs > 1:
        # The runs with no interactor are the last ones. In each, all the input comes before all the output.
        for record in (await jury.judge(built, test, problem.time_limit_ms)).runs[len(runs) :]:
            runs.append(
                _marked(b"<", read(record.input)) + _marked(b">", read(record.output) if record.output else b"")
            )
    return b"---\n".join(runs)


def one_side(lines: bytes, mark: bytes) -> bytes:
    """What one side says in an interaction's first run, as a file for contestants to download."""
    first_run = (b"\n" + lines).partition(b"\n---\n")[0]
    return b"".join(line[1:] + b"\n" for line in first_run.splitlines() if line.startswith(mark))


def _marked(mark: bytes, text: bytes) -> bytes:
    return b"".join(mark + line + b"\n" for line in text.splitlines())
