"""What is known before any agent starts: the statement, the inputs that must be accepted, the existing tests."""

from dataclasses import dataclass
from pathlib import Path

from problemsetting.construct.statement import find_inequalities, find_samples
from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Blob
from problemsetting.judging.test import Test
from problemsetting.model.names import SAMPLE_SET, TestId, natural_order, visible_entries
from problemsetting.stages.opening import OpenProblem
from problemsetting.testset.io_folder import ANSWER_EXTENSIONS
from problemsetting.testset.plan import plan_tests
from problemsetting.text import broken_utf16, read_text, to_bytes


@dataclass(frozen=True)
class Brief:
    statement_path: Path
    statement: str
    constraints: dict[str, str]  # by number, such as C1
    samples: list[Test]  # from the statement and the sample set, with the answers that people wrote
    legal: list[Test]  # what the validator is tried on: official_in/, else the samples
    legal_from: str
    existing: list[Test]

    @property
    def has_inputs(self) -> bool:
        return bool(self.legal or self.existing)

    async def examples(self, most: int) -> list[Test]:
        """Some inputs that every validator should accept."""
        return [*self.legal, *self.existing][:most]


async def gather_brief(opened: OpenProblem) -> Brief:
    problem, store = opened.problem, opened.jury.engine.store
    text = read_text(problem.statement, problem.workspace.label(problem.statement)) if problem.statement else ""
    if not problem.statement or not text.strip():
        advice = f"Write {problem.workspace.label(problem.folder)}/statement.md, .tex or .txt."
        raise BonError("no-statement", "there is no statement to construct tests from", help=advice)
    if not opened.jury.task.is_direct:
        message = (
            "with an interactor or several runs, the statement does not describe the test files, so none can be built"
        )
        raise BonError("cannot-construct", message, help="Describe them in a format, and use that as a generator.")
    io = opened.testset.open_io()
    existing = await opened.testset.with_inputs((await plan_tests(problem, io)).tests, io)
    samples: dict[Blob, Test] = {}
    for number, (given, answer) in enumerate(find_samples(text), 1):
        blob, printed = store.put_bytes(to_bytes(given)), None if answer is None else store.put_bytes(to_bytes(answer))
        samples[blob] = Test(TestId(SAMPLE_SET, f"statement-{number}"), blob, printed)
    for test in (test for test in existing if test.id.is_sample):
        if test.call and test.call.entry.output is not None:
            test = test.with_answer(store.put_bytes(to_bytes(test.call.entry.output + "\n")))
        for name in filter(None, (io.find(test.id, extension) for extension in ANSWER_EXTENSIONS)):
            if not await io.is_own(name):
                test = test.with_answer(await io.content(name))
        samples.setdefault(test.input, test)
    official = await _official_inputs(opened)
    constraints = {f"C{number}": each for number, each in enumerate(find_inequalities(text), 1)}
    legal, origin = (official, "official_in/") if official else (list(samples.values()), "the samples")
    return Brief(problem.statement, text, constraints, list(samples.values()), legal, origin, existing)


async def _official_inputs(opened: OpenProblem) -> list[Test]:
    entries = sorted(visible_entries(opened.problem.part("official_in")), key=lambda entry: natural_order(entry.name))
    tests = []
    for entry in entries:
        if entry.is_file() and not entry.name.lower().endswith((*ANSWER_EXTENSIONS, ".ans", ".a")):
            try:
                given = await opened.jury.engine.clean(opened.index.blob(entry.path))
            except UnicodeError:
                raise broken_utf16(opened.problem.workspace.label(entry.path)) from None
            tests.append(Test(TestId("official_in", entry.name), given))
    return tests
