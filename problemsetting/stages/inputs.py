"""The input stage: bring io/*/*.in in line with the descriptor, and give each selected test its input."""

from collections.abc import Sequence

from problemsetting.engine.step import Blob
from problemsetting.engine.tasks import Feed
from problemsetting.judging.generator import describe_call
from problemsetting.judging.test import Test
from problemsetting.model.names import TestId, first_and_others
from problemsetting.stages.input_warnings import Remark, warn_of_duplicates, warn_of_rand
from problemsetting.stages.opening import OpenProblem
from problemsetting.stages.options import Options, Stage
from problemsetting.stages.results import BuiltProblem, IoChanges
from problemsetting.testset.decisions import InputAction, InputState, Likeness, Owner, decide_input
from problemsetting.testset.io_folder import ANSWER_EXTENSIONS, INPUT, IoFolder
from problemsetting.testset.making import GeneratorRun, Made
from problemsetting.testset.plan import PlannedTest
from problemsetting.testset.record import HAND_MADE, Row

_REMARKS = {
    InputAction.REPORT_MISSING: Remark.MISSING,
    InputAction.REFUSE_OVERWRITE: Remark.IN_THE_WAY,
    InputAction.WARN_DIFFERS: Remark.DIFFERS,
}


class InputStage:
    """Each test goes to `arrivals` as soon as it has its input, so that validators need not wait for the rest."""

    def __init__(self, opened: OpenProblem, options: Options, io: IoFolder, arrivals: Feed[Test]) -> None:
        self._problem, self._sink, self._progress = opened.problem, opened.sink, opened.progress
        self._options, self._io, self._arrivals, self._engine = options, io, arrivals, opened.jury.engine
        self._asked = options.runs(Stage.INPUTS)
        self._maker = opened.testset.maker(io, trust_files=not self._asked)
        self._tests: dict[TestId, Test] = {}
        self._remarks: dict[Remark, set[TestId]] = {remark: set() for remark in Remark}
        self._written: set[TestId] = set()

    async def run(self, selected: Sequence[PlannedTest], dropped: Sequence[TestId]) -> BuiltProblem:
        io, selection = self._io, self._options.selection
        io.make_sets([name for name in self._problem.listed_sets if selection.has_set(name)])
        removed = [test for test in dropped if selection.has_test(test)]
        for test in removed:
            await self._remove(test)
        # A hand-made link may lead to a generated test, so it is read only once those are written.
        links = {test.id for test in selected if test.hand_made and io.is_link(test.id)}
        await self._update([test for test in selected if test.id not in links])
        await self._update([test for test in selected if test.id in links])
        self._arrivals.close()

        ids = [test.id for test in selected]
        tests = [self._tests[test] for test in ids if test in self._tests]
        self._tell_remarks(selected)
        warn_of_duplicates(self._problem, tests, self._sink)
        changes = IoChanges(
            inputs_written=[test for test in ids if test in self._written],
            removed=removed,
            differing=[test for test in ids if test in self._remarks[Remark.DIFFERS]],
        )
        return BuiltProblem(self._problem.name, ids, tests, io.inputs(), changes=changes)

    async def _update(self, planned: Sequence[PlannedTest]) -> None:
        for run in await self._maker.make(self._options.in_working_order(planned), self._settle):
            self._tell_of_generator(run)
        for test in planned:
            await self._bind_answers(test.id)
        await self._io.commit(self._sink)

    async def _settle(self, test: PlannedTest, made: Made | None) -> None:
        name = self._io.find(test.id, INPUT)
        owner = await self._io.owner(name)
        clean = await self._engine.clean(made.bytes) if made else None
        likeness = await self._likeness(name, made, clean)
        action = decide_input(InputState(owner, likeness, test.hand_made, self._asked))
        if action in _REMARKS:
            self._remarks[_REMARKS[action]].add(test.id)
        if action in (InputAction.LEAVE_OUT, InputAction.REPORT_MISSING):
            return
        if action is InputAction.WRITE:
            assert made and clean
            given = clean
            if name and owner is Owner.BON and likeness is Likeness.DIFFERENT:
                self._notice_change(test.id, name, made)
            self._write(test.id, made)
        else:
            assert name
            given = await self._io.content(name)
            if action is InputAction.ADOPT_HAND_MADE:
                self._adopt(test.id, name, owner, given)
        self._tests[test.id] = Test(test.id, given, call=test.call)
        self._progress.inputs = len(self._tests)
        self._arrivals.add(self._tests[test.id])

    async def _likeness(self, name: str | None, made: Made | None, clean: Blob | None) -> Likeness:
        if made is None or clean is None:
            return Likeness.NOT_MADE
        if name is None or (digest := self._io.digest(name)) is None:
            return Likeness.DIFFERENT
        if digest == made.bytes.digest:
            return Likeness.SAME
        return Likeness.SAME_WHEN_CLEAN if (await self._io.content(name)).digest == clean.digest else Likeness.DIFFERENT

    def _notice_change(self, test: TestId, name: str, made: Made) -> None:
        if made.recipe and self._io.rows[name].recipe == made.recipe:
            self._remarks[Remark.UNREPEATABLE].add(test)
            self._io.protect(name)

    def _write(self, test: TestId, made: Made) -> None:
        if made.bytes.size == 0 and self._asked:
            self._remarks[Remark.EMPTY].add(test)
        if self._io.write(test, INPUT, made.bytes, Row("bon", made.bytes.digest, made.recipe)):
            self._written.add(test)

    def _adopt(self, test: TestId, name: str, owner: Owner, given: Blob) -> None:
        # A descriptor that is missing may come back, and bon's own files are then still its own.
        if self._problem.descriptor or owner is not Owner.BON:
            self._io.rows[name] = HAND_MADE
        if given.digest != self._io.digest(name):
            self._remarks[Remark.UNCLEAN].add(test)
        elif given.data and b"\0" in given.data:
            self._remarks[Remark.NUL].add(test)

    async def _remove(self, test: TestId) -> None:
        await self._bind_answers(test)
        for extension in (INPUT, *ANSWER_EXTENSIONS):
            name = self._io.find(test, extension)
            if name and await self._io.is_own(name):
                self._io.remove(test, extension)

    async def _bind_answers(self, test: TestId) -> None:
        """An answer that someone wrote belongs to the input that was beside it. Note which, before that changes."""
        io = self._io
        present = self._tests[test].input if test in self._tests else None
        for extension in ANSWER_EXTENSIONS:
            name = io.find(test, extension)
            if name is None or await io.is_own(name):
                continue
            digest = (await io.content(name)).digest
            row = io.rows.get(name)
            if row is None or row.sha256 != digest:
                beside = io.find(test, INPUT)
                given = await io.content(beside) if beside and io.digest(beside) else present
                if given:
                    io.rows[name] = Row("hand", digest, input=given.digest)
            # bon.ps1's answers are never rewritten, so an outdated one would stay to mislead.
            outdated = present and name in io.rows and io.rows[name].input != present.digest
            if outdated and extension != self._problem.settings.answer_extension:
                io.remove(test, extension)

    def _tell_of_generator(self, run: GeneratorRun) -> None:
        if run.generator and self._asked:
            warn_of_rand(self._problem, run.generator.source, self._sink)
        if run.error:
            self._sink.fail(run.error)
        if run.failures:
            first, error = run.failures[0]
            assert first.call
            message = f"{run.name} {error} on {first_and_others([test.id for test, _ in run.failures])}"
            shown = f"$ {describe_call(first.call)}\n{error.excerpt}".rstrip()
            place = self._problem.place_of(first.id, first.call)
            self._sink.tell("error", "generator-failed", message, place, excerpt=shown, help=error.help)

    def _tell_remarks(self, selected: Sequence[PlannedTest]) -> None:
        for remark, concerned in self._remarks.items():
            if concerned:
                tests = [test for test in selected if test.id in concerned]
                remark.tell([test.id for test in tests], self._problem.place_of(tests[0].id, tests[0].call), self._sink)
