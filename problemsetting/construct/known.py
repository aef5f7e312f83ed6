"""What is known before any agent starts: the statement, the inputs that must be accepted, the existing tests."""

from dataclasses import dataclass
from pathlib import Path

from problemsetting.construct.statement import find_inequalities, find_samples
from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Blob
from problemsetting.model.names import SAMPLE_SET, TestId, natural_order, visible_entries
from problemsetting.stages.context import Context
from problemsetting.stages.inputs import InputStage
from problemsetting.stages.io_folder import ANSWER_EXTENSIONS, IoFolder
from problemsetting.stages.plan import plan_tests
from problemsetting.stages.report import Case
from problemsetting.text import broken_utf16, read_text, to_bytes


@dataclass(frozen=True)
class Known:
    statement_path: Path
    statement: str
    constraints: dict[str, str]  # by number, such as C1
    samples: list[Case]  # from the statement and the sample set, with the answers that people wrote
    legal: list[Case]  # what the validator is tried on: official_in/, else the samples
    legal_from: str
    existing: list[Case]

    @property
    def has_inputs(self) -> bool:
        return bool(self.legal or self.existing)


async def gather_known(context: Context) -> Known:
    problem, store = context.problem, context.engine.store
    text = read_text(problem.statement, problem.workspace.label(problem.statement)) if problem.statement else ""
    if not problem.statement or not text.strip():
        advice = f"Write {problem.workspace.label(problem.folder)}/statement.md, .tex or .txt."
        raise BonError("no-statement", "there is no statement to construct tests from", help=advice)
    if context.roles.interactor:
        message = (
            "an interactive problem's statement does not describe its test files, so tests cannot be built from it"
        )
        raise BonError("cannot-construct", message, help="Describe them in a format, and use that as a generator.")
    io = IoFolder(context)
    context.all_tests, _ = await plan_tests(context, io)
    await InputStage(context, io).look_at(context.all_tests)
    existing = [case for case in context.all_tests if case.input]

    samples: dict[Blob | None, Case] = {}
    for number, (given, answer) in enumerate(find_samples(text), 1):
        blob, printed = store.put_bytes(to_bytes(given)), None if answer is None else store.put_bytes(to_bytes(answer))
        samples[blob] = Case(TestId(SAMPLE_SET, f"statement-{number}"), None, blob, printed)
    for case in (case for case in existing if case.id.is_sample):
        for name in filter(None, (io.find(case.id, extension) for extension in ANSWER_EXTENSIONS)):
            if not await io.is_own(name):
                case.answer = await io.content(name)
        samples.setdefault(case.input, case)
    official = await _official_inputs(context)
    constraints = {f"C{number}": each for number, each in enumerate(find_inequalities(text), 1)}
    legal, origin = (official, "official_in/") if official else (list(samples.values()), "the samples")
    return Known(problem.statement, text, constraints, list(samples.values()), legal, origin, existing)


async def _official_inputs(context: Context) -> list[Case]:
    entries = sorted(visible_entries(context.problem.part("official_in")), key=lambda entry: natural_order(entry.name))
    cases = []
    for entry in entries:
        if entry.is_file() and not entry.name.lower().endswith((*ANSWER_EXTENSIONS, ".ans", ".a")):
            try:
                given = await context.engine.clean(context.index.blob(entry.path))
            except UnicodeError:
                raise broken_utf16(context.problem.workspace.label(entry.path)) from None
            cases.append(Case(TestId("official_in", entry.name), None, given))
    return cases
