"""The answer stage: give each selected test the answer that belongs to its present input."""

from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Blob
from problemsetting.stages.context import Context, also_on, name_tests
from problemsetting.stages.io_folder import ANSWER_EXTENSIONS, IoFolder
from problemsetting.stages.judge import Judge
from problemsetting.stages.options import Stage
from problemsetting.stages.record import Row
from problemsetting.stages.report import Case, Judgement, Verdict
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.roles import Solution, Suffix

# A slow answer is still an answer: it is for the judging stage to say that the main solution is too slow.
UNTIMED_MS = 10_000
_STAND_IN_MS = 60_000


def answering_solution(context: Context) -> Solution | None:
    if not context.options.filter_chooses_answerer:
        return context.roles.main
    chosen = context.solutions
    if len(chosen) != 1:
        names = ", ".join(solution.name for solution in chosen) or "none"
        message = f"with -generateOutput, -solutionFilter must match exactly one solution; it matches {names}"
        raise BonError("bad-filter", message, help="To judge several, leave out -generateOutput.")
    solution = chosen[0]
    promised = solution.passes is None or all(case.id.set in solution.passes for case in context.report.tests)
    slow_only = solution.suffix in (Suffix.TLE, Suffix.MLE, Suffix.BRUTE)
    if solution.suffix in (Suffix.WA, Suffix.FAIL, Suffix.RE) or not (promised or slow_only):
        message = f"{solution.name} is expected to answer wrongly, so it cannot write answers"
        raise BonError("bad-filter", message, help="To judge it, leave out -generateOutput.")
    return solution


def warn_of_stale_answers(context: Context, io: IoFolder) -> None:
    """For a run that needs no answers, and so makes none."""
    stale = [
        case
        for case in context.tests
        if case.input
        and (row := io.rows.get(io.find(case.id, context.settings.answer_extension) or ""))
        and row.input != case.input.digest
    ]
    if stale:
        message = f"the answers of {name_tests(stale)} belong to older inputs"
        context.tell("warning", "stale-answer", message, stale[0], help="-generateOutput renews them.")


class AnswerStage:
    def __init__(self, context: Context, io: IoFolder, judge: Judge) -> None:
        self._context, self._io, self._judge = context, io, judge
        self._named = context.options.runs(Stage.ANSWERS)
        self._extension = context.settings.answer_extension
        self._other_extension = next(each for each in ANSWER_EXTENSIONS if each != self._extension)
        self._solution = answering_solution(context)
        self._stand_in = self._solution.name if self._solution and self._solution is not context.roles.main else ""
        self._built: Built | None = None
        self._gave_up = False
        self._failures: dict[Case, Judgement] = {}
        self._disputes: dict[Case, tuple[str, Judgement]] = {}
        self._written: set[Case] = set()
        self._restored: dict[Case, str] = {}

    async def run(self) -> None:
        context = self._context
        cases = context.tests
        if self._solution:
            try:
                if context.roles.interactor:
                    await context.build_tool(context.roles.interactor)
                self._built = await context.build_solution(self._solution.program)
                context.report.answered_by = self._solution.name
            except BonError as error:
                context.add(error)
        await context.engine.each(context.in_working_order(cases), self._settle)
        await self._io.commit()
        context.report.answers_written = [case.id for case in cases if case in self._written]
        self._tell(cases)

    async def _settle(self, case: Case) -> None:
        io = self._io
        assert case.input
        present = [name for each in (self._extension, self._other_extension) if (name := io.find(case.id, each))]
        current = next((name for name in present if io.rows[name].input == case.input.digest), None)
        theirs = current if current and not await io.is_own(current) else None
        if theirs:
            case.answer = await io.content(theirs)  # an interactor may need it
        made = await self._solve(case) if self._named or self._context.options.replace_answers or not theirs else None
        if made is None:
            if current and (self._built is None or not io.rows[current].stand_in):
                case.answer = await io.content(current)
            return
        # An outdated answer of the setter's that is right for the new input too is as good as a current one.
        kept = theirs or next((name for name in present if not current and io.rows[name].by == "hand"), None)
        if kept and not await io.is_own(kept):
            answer = await io.content(kept)
            judgement = await self._agreement(case, made, answer, outdated=not theirs)
            if judgement.verdict is Verdict.AC:
                io.rows[kept] = io.rows[kept]._replace(input=case.input.digest)
                if kept == io.find(case.id, self._extension):
                    case.answer = answer
                    return
            elif theirs and not (self._context.options.replace_answers and judgement.verdict is not Verdict.JE):
                self._disputes[case] = theirs, judgement
                case.answer = answer
                return
        await self._write(case, made)

    async def _agreement(self, case: Case, made: Blob, theirs: Blob, *, outdated: bool) -> Judgement:
        """A checker may never read the answer, so one in doubt, or one that contestants see, must pass as an output."""
        judgement, roles = await self._judge.assess(case, made, theirs), self._context.roles
        if judgement.verdict is not Verdict.AC or not (outdated or case.id.is_sample):
            return judgement
        if roles.interactor:
            return Judgement(Verdict.WA) if outdated and made.digest != theirs.digest else judgement
        if roles.checker:
            judgement = await self._judge.assess(case, theirs, made)
        if judgement.verdict is Verdict.JE and not outdated:
            # A checker may ask more of an answer than of an output, and so refuse `made` in that place.
            judgement = await self._judge.assess(case, theirs, theirs)
        return judgement

    async def _write(self, case: Case, made: Blob) -> None:
        io = self._io
        assert case.input
        case.answer = made
        before = io.rows.get(io.find(case.id, self._extension) or "")
        if before and before.stand_in and not self._stand_in:
            self._restored[case] = before.stand_in
        row = Row("bon", made.digest, input=case.input.digest, stand_in=self._stand_in)
        changed = io.write(case.id, self._extension, made, row)
        if changed:
            self._written.add(case)
        if other := io.find(case.id, self._other_extension):
            own = await io.is_own(other)
            if own or (
                changed and (await self._judge.assess(case, made, await io.content(other))).verdict is Verdict.WA
            ):
                io.remove(case.id, self._other_extension)

    async def _solve(self, case: Case) -> Blob | None:
        if self._built is None or self._gave_up:
            return None
        given_ms = round((self._context.settings.time_limit or 0) * 2000)
        limits = self._judge.limits(self._built, max(given_ms, _STAND_IN_MS if self._stand_in else UNTIMED_MS))
        outcome = await self._judge.execute(self._built, case, limits)
        failure = self._judge.read(self._built, case, outcome, limits)
        if failure.verdict is Verdict.AC:
            try:
                return await self._context.engine.clean(self._judge.output_of(outcome))
            except UnicodeError:
                failure = Judgement(Verdict.WA, "printed text that starts like UTF-16 but is not")
        self._failures[case] = failure
        self._gave_up |= failure.hung or failure.verdict is Verdict.TLE  # the rest would likely take as long
        return None

    def _tell(self, cases: list[Case]) -> None:
        context = self._context
        name = self._solution.name if self._solution else ""
        if failed := [case for case in cases if case in self._failures]:
            failure = self._failures[failed[0]]
            message = f"{name} gets {failure.verdict} on test {failed[0].id}{also_on(failed)}, so it writes no answer"
            advice = "If it needs that long, set time_limit in problem.toml." if failure.verdict is Verdict.TLE else ""
            context.tell(
                "error", "answer-failed", message, failed[0], excerpt=failure.details, help=advice or failure.help
            )
        if disputed := [case for case in cases if case in self._disputes]:
            file, judgement = self._disputes[disputed[0]]
            message = f"{name} disagrees with an answer that bon did not write, on {name_tests(disputed)}"
            advice = f"{judgement.help} If the solution is right, --replace-answers overwrites the file.".strip()
            context.tell(
                "error", "answer-disputed", message, self._io.label(file), excerpt=judgement.reason, help=advice
            )
        if restored := [case for case in cases if case in self._restored]:
            message = f"{name} answers {name_tests(restored)} again, in place of {self._restored[restored[0]]}"
            context.tell("note", "answers-restored", message)
        unanswered = [case for case in cases if case.answer is None]
        if self._solution is None and (self._named or unanswered):
            message = "there is no main solution to write the answers"
            if not self._named:
                message = f"there is no answer file for {name_tests(unanswered)}, and no main solution to write one"
            advice = "Add solutions/NAME-ac.cpp, or set main in problem.toml."
            context.tell("error", "no-main-solution", message, help=advice)
