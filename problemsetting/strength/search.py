"""Search for legal inputs that kill survivors or reach bounds, until nothing is left to find or the time is up."""

import asyncio
import time
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from problemsetting.engine.step import Blob
from problemsetting.engine.tasks import together
from problemsetting.model.names import TestId
from problemsetting.stages.context import Context
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Case, Judgement, Verdict
from problemsetting.strength.candidates import Candidate, FromEdits, Source
from problemsetting.strength.findings import Mutant, Strength
from problemsetting.strength.mutants import is_caught, try_mutant
from problemsetting.strength.pool import is_kill
from problemsetting.strength.vouching import Voucher
from problemsetting.text import excerpt
from problemsetting.toolchain.builder import Built

# A slow survivor, such as a Python one, may take this many times its share of the time.
_FAIR_SHARE = 1.5


@dataclass(eq=False)
class Target:
    name: str
    built: Built
    mutant: Mutant | None = None
    must_be_slow: bool = False
    seconds: float = 0  # spent on it so far


@dataclass(frozen=True)
class Jury:
    """The main solution, and the other correct ones with whether each may be slow."""

    main: Built
    others: Sequence[tuple[Built, bool]]
    limit_ms: int


class Search:
    def __init__(self, context: Context, set_name: str, voucher: Voucher, jury: Jury, strength: Strength) -> None:
        self._context, self._voucher, self._jury, self._strength = context, voucher, jury, strength
        self._id, self._judge = TestId(set_name, "new"), Judge(context, afresh=True, in_memory=True)
        self._seen = {case.digest for case in context.tests}
        self._doubted: set[str] = set()
        self.gains: dict[Candidate, set[Hashable]] = {}

    async def run(self, sources: Sequence[Source], targets: Sequence[Target], bounds: set[str], seconds: float) -> None:
        self._targets, self._bounds = targets, bounds
        self._open: set[Hashable] = {*targets, *bounds}
        self._strength.searched = bool(self._open)
        self._edits = [each for each in sources if isinstance(each, FromEdits)]
        self._spent, self._end = dict.fromkeys(sources, 0.0), time.monotonic() + seconds
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await together(*(self._lane() for _ in range(self._context.engine.slots.count)))
        self._strength.unreached = sorted(bounds & self._open)

    async def _lane(self) -> None:
        while self._open and self._spent:
            left = f"{max(0, self._end - time.monotonic()):.0f} s left"
            self._strength.doing = (
                f"hardening: {self._strength.tried:,} inputs tried, {len(self._open)} to catch or reach, {left}"
            )
            source, started = min(self._spent, key=self._spent.__getitem__), time.monotonic()
            try:
                candidate = await source.next()
            except StopAsyncIteration:
                self._spent.pop(source, None)
                continue
            if candidate and candidate.input.digest not in self._seen:
                self._seen.add(candidate.input.digest)
                await self._try(candidate)
            await asyncio.sleep(0)
            if source in self._spent:
                self._spent[source] += time.monotonic() - started

    async def _try(self, candidate: Candidate) -> None:
        reached = await self._voucher.bounds_reached(candidate.input)
        if reached is None:
            return
        self._strength.tried += 1
        for edits in self._edits:
            edits.learn(candidate.input)
        case, judge, jury = Case(self._id, None, candidate.input), self._judge, self._jury
        outcome = await judge.execute(jury.main, case, limits := judge.limits(jury.main, jury.limit_ms))
        case.answer = await self._context.engine.clean(judge.output_of(outcome))
        if not self._agrees(jury.main, case, await judge.conclude(jury.main, case, outcome, limits)):
            return
        alive = [each for each in self._targets if each in self._open]
        share = _FAIR_SHARE * sum(each.seconds for each in alive) / max(1, len(alive))
        asked = [each for each in alive if each.seconds <= share or not each.mutant]
        gained: set[Hashable] = {each for each in asked if await self._kills(each, case)}
        gained |= reached & self._bounds
        if gained & self._open and await self._is_sound(case) and await self._repeats(candidate):
            self._open -= gained
            self.gains[candidate] = gained
            # What else it kills decides which of the other finds are needed.
            gained |= {each for each in self._targets if each not in asked and await self._kills(each, case)}
            self._open -= gained

    async def _kills(self, target: Target, case: Case) -> bool:
        started, limit_ms = time.monotonic(), self._jury.limit_ms
        if target.mutant:
            judgement = await try_mutant(self._judge, target.built, case, limit_ms)
            killed = is_caught(judgement) and judgement.verdict is not Verdict.JE
        else:
            judgement = await self._judge.judge(target.built, case, limit_ms)
            slow = target.must_be_slow and judgement.verdict in (Verdict.TLE, Verdict.MLE)
            killed = slow or is_kill(judgement, self._context.settings.memory_limit << 10)
        target.seconds += time.monotonic() - started
        return killed

    async def _repeats(self, candidate: Candidate) -> bool:
        entry = candidate.entry
        again = await candidate.again() if candidate.again else candidate.input
        repeats = isinstance(again, Blob) and again.digest == candidate.input.digest
        if not repeats and (name := str(entry["generator"])) not in self._doubted:
            self._doubted.add(name)
            message = f"{name} makes another test each time, so its finds are not added"
            self._context.tell("warning", "generator-not-repeatable", message, help="Seed it from its seed alone.")
        return repeats

    async def _is_sound(self, case: Case) -> bool:
        """A test on which the correct solutions differ is either illegal or has a wrong answer."""
        for built, may_be_slow in self._jury.others:
            judgement = await self._judge.judge(built, case, self._jury.limit_ms)
            if not (may_be_slow and judgement.verdict in (Verdict.TLE, Verdict.MLE)) and not self._agrees(
                built, case, judgement
            ):
                return False
        return True

    def _agrees(self, built: Built, case: Case, judgement: Judgement) -> bool:
        name = built.program.name
        if judgement.verdict is not Verdict.AC and name not in self._doubted:
            self._doubted.add(name)
            assert case.input
            message = f"{name} gets {judgement.verdict} on an input that the checks accept, so that input is not added"
            advice = "Either a correct solution is wrong, or the checks allow too much. `bon stress` can shrink it."
            shown = f"{excerpt(self._context.engine.store.head(case.input), 12)}\n{judgement.reason}"
            self._context.tell(
                "warning", "correct-solution-fails", message, built.program.label, excerpt=shown, help=advice
            )
        return judgement.verdict is Verdict.AC
