"""The input stage: bring io/*/*.in in line with the descriptor, and give each selected test its input."""

from collections.abc import Awaitable, Callable

from problemsetting.diagnostics import BonError, Severity
from problemsetting.engine.step import Blob
from problemsetting.engine.tasks import together
from problemsetting.model.names import TestId
from problemsetting.stages.context import Context, also_on, name_tests
from problemsetting.stages.generator import CallError, describe_call, open_generator
from problemsetting.stages.input_warnings import warn_of_duplicates, warn_of_rand
from problemsetting.stages.io_folder import ANSWER_EXTENSIONS, INPUT, IoFolder
from problemsetting.stages.options import Stage
from problemsetting.stages.record import HAND_MADE, Row
from problemsetting.stages.report import Case
from problemsetting.text import to_bytes

# Takes a test, what the descriptor makes of it (None if nothing), and its recipe.
_Settle = Callable[[Case, Blob | None, str], Awaitable[None]]

# What can be said of a test's file: severity, code, a message about {tests}, what to do.
_REMARKS: dict[str, tuple[Severity, str, str, str]] = {
    "missing": (
        "error",
        "missing-premade",
        "premade {tests} must exist, but io/ has no such file",
        "Add the file, or change the range.",
    ),
    "collides": (
        "error",
        "hand-made-in-the-way",
        "the descriptor would overwrite hand-made {tests}",
        'Cover it with a "premade" entry, or rename or delete the file.',
    ),
    "differs": (
        "warning",
        "differs-from-descriptor",
        "io/ differs from the descriptor in {tests}; using the files as they are",
        "-generateInput replaces them, and keeps a backup.",
    ),
    "unrepeatable": (
        "warning",
        "test-changed",
        "{tests} came out differently, though the generator and its entry are unchanged",
        "Seed the generator from its seed alone, not from the time, rand() or addresses.",
    ),
    "empty": ("warning", "empty-test", "the generator printed nothing for {tests}", ""),
    "unclean": (
        "warning",
        "test-not-clean",
        "{tests}: saved with CR, a BOM, UTF-16 or no final line feed",
        "Programs get a clean copy. Save as UTF-8 with LF to match it.",
    ),
    "nul": (
        "warning",
        "test-holds-nul",
        "{tests}: NUL bytes, as in UTF-16 with no byte order mark",
        "Programs get these bytes unchanged. Save as UTF-8.",
    ),
}


class InputStage:
    def __init__(self, context: Context, io: IoFolder) -> None:
        self._context, self._io = context, io
        self._named = context.options.runs(Stage.INPUTS)
        self._remarks: dict[str, set[Case]] = {kind: set() for kind in _REMARKS}
        self._written: set[TestId] = set()

    async def run(self, dropped: list[TestId]) -> None:
        context, io = self._context, self._io
        cases = context.report.tests
        descriptor, selection = context.problem.descriptor, context.options.selection
        io.make_sets([name for name in (descriptor.sets if descriptor else ()) if selection.has_set(name)])
        for test in filter(selection.has_test, dropped):
            await self._remove(test)

        async def settle(case: Case, made: Blob | None, recipe: str) -> None:
            await self._settle(case, made, recipe)
            if case.input:
                context.arrivals.add(case)

        # A hand-made link may lead to a generated test, so it is read only once those are written.
        links = {case for case in cases if case.hand_made and io.is_link(case.id)}
        await self._fill(context.in_working_order([case for case in cases if case not in links]), settle)
        for case in cases:
            await self._bind_answers(case)
        await io.commit()
        for case in filter(links.__contains__, cases):
            await settle(case, None, "")
            await self._bind_answers(case)
        context.arrivals.close()
        await io.commit()
        context.report.inputs_written = [case.id for case in cases if case.id in self._written]
        context.report.differing = [case for case in cases if case in self._remarks["differs"]]
        for kind, (severity, code, message, advice) in _REMARKS.items():
            if marked := [case for case in cases if case in self._remarks[kind]]:
                context.tell(severity, code, message.format(tests=name_tests(marked)), marked[0], help=advice)
        warn_of_duplicates(context)

    async def fill_unselected(self) -> None:
        selected = set(self._context.report.tests)
        await self.look_at([case for case in self._context.all_tests if case not in selected])

    async def look_at(self, cases: list[Case]) -> None:
        """Give tests their inputs, changing nothing and reporting nothing."""

        async def look(case: Case, made: Blob | None, recipe: str) -> None:
            name = self._io.find(case.id, INPUT)
            if name and not await self._io.is_own(name):
                case.input = await self._io.content(name)
            elif made:
                case.input = await self._context.engine.clean(made)

        await self._fill(cases, look, quiet=True)

    async def _fill(self, cases: list[Case], settle: _Settle, *, quiet: bool = False) -> None:
        by_generator: dict[str, list[Case]] = {}
        for case in cases:
            if case.call is None or case.hand_made:
                await settle(case, None, "")
            elif case.call.entry.generator:
                by_generator.setdefault(case.call.entry.generator, []).append(case)
            else:
                await settle(case, self._context.engine.store.put_bytes(to_bytes(case.call.entry.input + "\n")), "")
        await together(*(self._generate(name, group, settle, quiet) for name, group in by_generator.items()))

    async def _generate(self, name: str, cases: list[Case], settle: _Settle, quiet: bool) -> None:
        context = self._context
        failures: dict[Case, CallError] = {}
        try:
            generator = open_generator(context, name, context.place(cases[0])[1])
        except BonError as error:
            if not quiet:
                context.add(error)
            for case in cases:
                await settle(case, None, "")
            return
        if self._named and not quiet:
            warn_of_rand(context, generator.program)
        gave_up = False

        async def generate(case: Case) -> None:
            nonlocal gave_up
            assert case.call
            recipe = generator.recipe(case.call)
            made = None if self._named and not quiet else await self._made_before(case, recipe)
            try:
                if made is None and not gave_up:
                    made = await generator.make(case.call, f"generate {case.id}")
            except CallError as error:
                failures[case] = error
                gave_up |= error.gives_up
            except BonError as error:
                gave_up = True
                if not quiet:
                    context.add(error)
            await settle(case, made, recipe)

        await context.engine.each(cases, generate)
        if (failed := [case for case in cases if case in failures]) and not quiet:
            first, error_there = failed[0], failures[failed[0]]
            assert first.call
            message = f"{name} {error_there} on test {first.id}{also_on(failed)}"
            shown = f"$ {describe_call(first.call)}\n{error_there.excerpt}".rstrip()
            context.tell("error", "generator-failed", message, first, excerpt=shown, help=error_there.help)

    async def _made_before(self, case: Case, recipe: str) -> Blob | None:
        """Outside the input stage, a file that this same recipe made needs no generator."""
        name = self._io.find(case.id, INPUT)
        if name and await self._io.is_own(name) and self._io.rows[name].recipe == recipe:
            return await self._io.content(name)
        return None

    async def _settle(self, case: Case, made: Blob | None, recipe: str) -> None:
        io = self._io
        name = io.find(case.id, INPUT)
        if case.hand_made:
            await self._take_hand_made(case, name)
            return
        row = io.rows.get(name or "")
        own = name is not None and await io.is_own(name)
        if made is None:
            # A file of bon's own is out of date now. Anyone else's is as good as it was.
            if name and not own and not self._named:
                case.input = await io.content(name)
            return
        case.input = await self._context.engine.clean(made)
        if made.size == 0 and self._named:
            self._remarks["empty"].add(case)
        if name and io.digest(name) != made.digest:
            same_content = (await io.content(name)).digest == case.input.digest
            if row == HAND_MADE or not (own or self._named) or (same_content and not self._named):
                if row == HAND_MADE or not same_content:
                    self._remarks["collides" if row == HAND_MADE else "differs"].add(case)
                case.input = await io.content(name)
                return
            if own and row and recipe and row.recipe == recipe and not same_content:
                self._remarks["unrepeatable"].add(case)
        row = Row("bon", made.digest, recipe)
        if io.write(case.id, INPUT, made, row, back_up=case in self._remarks["unrepeatable"]):
            self._written.add(case.id)

    async def _take_hand_made(self, case: Case, name: str | None) -> None:
        if name is None:
            self._remarks["missing"].add(case)
            return
        case.input = await self._io.content(name)
        if self._context.problem.descriptor or not await self._io.is_own(name):
            self._io.rows[name] = HAND_MADE
        if case.input.digest != self._io.digest(name):
            self._remarks["unclean"].add(case)
        elif case.input.data and b"\0" in case.input.data:
            self._remarks["nul"].add(case)

    async def _remove(self, test: TestId) -> None:
        await self._bind_answers(Case(test, None))
        self._context.report.removed.append(test)
        for extension in (INPUT, *ANSWER_EXTENSIONS):
            name = self._io.find(test, extension)
            if name and await self._io.is_own(name):
                self._io.remove(test, extension)

    async def _bind_answers(self, case: Case) -> None:
        """An answer that someone wrote belongs to the input that was beside it. Note which, before it changes."""
        io = self._io
        for extension in ANSWER_EXTENSIONS:
            name = io.find(case.id, extension)
            if name is None or await io.is_own(name):
                continue
            digest = (await io.content(name)).digest
            row = io.rows.get(name)
            if row is None or row.sha256 != digest:
                beside = io.find(case.id, INPUT)
                given = await io.content(beside) if beside and io.digest(beside) else case.input
                if given:
                    io.rows[name] = Row("hand", digest, input=given.digest)
            # bon.ps1's answers are never rewritten, so an outdated one would stay to mislead.
            outdated = case.input and name in io.rows and io.rows[name].input != case.input.digest
            if outdated and extension != self._context.settings.answer_extension:
                io.remove(case.id, extension)
