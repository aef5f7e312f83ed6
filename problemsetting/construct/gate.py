"""The gate: rebuild, validate, de-duplicate and answer an agent's tests. No model has a say here."""

import asyncio
from dataclasses import replace

from problemsetting.audit.generators import CLOCK_TICK_SECONDS
from problemsetting.construct.draft import Draft, read_draft
from problemsetting.construct.findings import Candidate, Findings
from problemsetting.construct.known import Known
from problemsetting.construct.scratch import TESTS, Scratch
from problemsetting.construct.validator_gate import Maker, gate_damage, gate_validator
from problemsetting.diagnostics import BonError, Diagnostic
from problemsetting.engine.tasks import together
from problemsetting.stages.answers import UNTIMED_MS
from problemsetting.stages.check_runs import InputCheck, learn_protocols
from problemsetting.stages.checks import load_check
from problemsetting.stages.context import Context
from problemsetting.stages.generator import CallError
from problemsetting.stages.input_warnings import rand_call
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Verdict
from problemsetting.text import excerpt, last_line
from problemsetting.toolchain.roles import Solution, Suffix, load_generator

_BRUTE_TIMEOUTS = 3
_QUICK_BYTES = 64 << 10


class Gate:
    """`set_name` is where the tests would go."""

    def __init__(self, context: Context, known: Known, scratch: Scratch, set_name: str, *, confined: bool) -> None:
        self._context, self._known, self._scratch = context, known, scratch
        self._set, self._confined = set_name, confined
        self._judge = Judge(context)
        self._limit_ms = context.settings.time_limit_ms or UNTIMED_MS
        self.draft: Draft | None = None

    async def run(self, *, validator_only: bool = False, final: bool = False) -> Findings:
        """Only a `final` run waits to see that generators repeat, and asks the other solutions."""
        findings, self.draft = Findings(), None
        try:
            self.draft = draft = read_draft(self._context, self._scratch, confined=self._confined)
            built = await draft.context.build_tool(draft.validator)
            self._scratch.install("validator", built, built.executable.files, self._context)
            validator, maker = await load_check(draft.context, draft.validator), Maker(draft)
            await gate_validator(draft, self._known, validator, maker, findings)
            if not validator_only and not any(each.code == "validator-too-strict" for each in findings.diagnostics):
                await self._gate_tests(draft, validator, maker, findings, final)
        except BonError as error:
            findings.diagnostics.append(error.diagnostic)
        if self.draft:
            rename = self.draft.as_the_agent_knows_it
            findings.diagnostics = [
                replace(
                    each,
                    message=rename(each.message),
                    file=each.file and rename(each.file),
                    excerpt=rename(each.excerpt),
                )
                for each in findings.diagnostics
            ]
        return findings

    async def _gate_tests(
        self, draft: Draft, validator: InputCheck, maker: Maker, findings: Findings, final: bool
    ) -> None:
        findings.candidates = [Candidate(case) for case in draft.tests]
        bounds = await self._build_and_validate(draft, validator, maker, findings)
        self._drop_rand_and_duplicates(draft, findings)
        await self._drop_unrepeatable(maker, findings, final)
        if not self._known.has_inputs:
            await gate_damage(draft, validator, [each.case for each in findings.kept], findings)
        if main := self._context.roles.main:
            await self._answer(main, findings)
            sound = (each for each in self._context.roles.solutions if each.suffix in (Suffix.AC, Suffix.BRUTE))
            await together(*(self._cross_check(each, findings) for each in sound if final and each is not main))
        reached = findings.reached_before.union(*(each.reached for each in findings.kept))
        findings.unreached = sorted(bounds - reached)
        if not findings.kept:
            advice = "Step 2 of SKILL.md says how to write it."
            findings.fail("nothing-constructed", f"{TESTS} holds no new, valid test", help=advice)

    async def _build_and_validate(
        self, draft: Draft, validator: InputCheck, maker: Maker, findings: Findings
    ) -> set[str]:
        """Returns the bounds that the validator named."""
        context, bounds = self._context, set[str]()
        own = [each for each in context.roles.checks if each.name != draft.validator.name]
        findings.own_checks = [each.name for each in own]
        checks = [validator, *await together(*(load_check(context, each) for each in own))]
        await learn_protocols(checks, [*self._known.legal, *self._known.existing])

        async def build(candidate: Candidate) -> None:
            case = candidate.case
            try:
                case.input = await maker.make(case)
            except CallError as error:
                candidate.dropped = f"its generator {error}: {last_line(error.excerpt)}"
                return
            for check in checks:
                finding = await check.examine(case.input, self._set, str(case.id))
                if finding.complaint:
                    who = "the validator" if check is validator else f"the setter's {check.name}"
                    candidate.dropped = f"{who} rejects it: {finding.cause}"
                    return
                for bound in finding.bounds if check is validator else ():
                    bounds.update(bound.ends)
                    candidate.reached += (end for end, hit in bound.ends.items() if hit)

        await context.engine.each(findings.candidates, build)
        return bounds

    async def _drop_unrepeatable(self, maker: Maker, findings: Findings, final: bool) -> None:
        async def repeat(candidate: Candidate) -> None:
            try:
                same = (await maker.make(candidate.case, afresh=True)).digest == (
                    await maker.make(candidate.case)
                ).digest
            except CallError:
                same = False
            candidate.dropped = "" if same else "its generator makes other bytes when it is run again"

        await asyncio.sleep(CLOCK_TICK_SECONDS if final else 0)
        await self._context.engine.each(
            [each for each in findings.kept if final or each.case.size < _QUICK_BYTES], repeat
        )

    def _drop_rand_and_duplicates(self, draft: Draft, findings: Findings) -> None:
        seen = {case.digest: f"test {case.id}" for case in (*self._known.samples, *self._known.existing)}
        names = {each.case.call.entry.generator for each in findings.kept if each.case.call}
        unportable = {name for name in names if name and rand_call(load_generator(draft.context.problem, name))}
        for candidate in findings.kept:
            if candidate.case.call and candidate.case.call.entry.generator in unportable:
                candidate.dropped = "its generator calls rand(), which gives other numbers on other systems"
            elif candidate.case.digest in seen:
                candidate.dropped = f"it is the same as {seen[candidate.case.digest]}"
            else:
                seen[candidate.case.digest] = f"an earlier one, from line {candidate.line}"

    async def _answer(self, main: Solution, findings: Findings) -> None:
        judge, engine = self._judge, self._context.engine
        built, findings.reference = await self._context.build_solution(main.program), main.name
        for sample in (each for each in self._known.samples if each.answer):
            judgement = await judge.judge(built, sample, self._limit_ms, must_pass=True)
            findings.samples_matched += judgement.verdict is Verdict.AC
            if judgement.verdict is not Verdict.AC:
                advice = f"{judgement.help} The setter must mend the solution, the sample or the settings.".strip()
                findings.fail(
                    "reference-wrong",
                    f"the reference, {main.name}, gets {judgement.verdict} on {sample.id}",
                    judgement.details,
                    advice,
                )

        async def answer(candidate: Candidate) -> None:
            case = candidate.case
            judgement = await judge.judge(built, case, self._limit_ms, must_pass=True)
            if judgement.verdict is Verdict.SKIP and judgement.output:  # it ran well, and there is no answer yet
                case.answer, candidate.cpu_ms = await engine.clean(judgement.output), judgement.cpu_ms
                candidate.answer_start = excerpt(engine.store.head(case.answer), 1, width=24).replace("\n", " ")
                judgement = await judge.assess(case, case.answer, case.answer)
            if judgement.verdict is not Verdict.AC:
                candidate.dropped = f"the reference gets {judgement.verdict} on it: {judgement.reason}"
                message = (
                    f"{main.name} gets {judgement.verdict} on a legal input, from line {candidate.line} of {TESTS}"
                )
                findings.diagnostics.append(Diagnostic("warning", "reference-fails", message, excerpt=candidate.note))

        await engine.each(findings.kept, answer)

    async def _cross_check(self, solution: Solution, findings: Findings) -> None:
        built, timeouts = await self._context.build_solution(solution.program), 0
        findings.agreeing[solution.name] = 0
        for candidate in sorted(findings.kept, key=lambda each: each.case.size):
            judgement = await self._judge.judge(
                built, candidate.case, self._limit_ms, must_pass=solution.suffix is Suffix.AC
            )
            if judgement.verdict is Verdict.AC:
                findings.agreeing[solution.name] += 1
            elif solution.suffix is Suffix.BRUTE and judgement.verdict in (Verdict.TLE, Verdict.MLE):
                if (timeouts := timeouts + 1) == _BRUTE_TIMEOUTS:
                    return
            else:
                message = f"{solution.name} gets {judgement.verdict} against {findings.reference}"
                message += f", on line {candidate.line} of {TESTS}"
                advice = "One of the two is wrong, or the input is not legal. Mend that, and run --finalize again."
                findings.fail("solutions-disagree", message, f"{candidate.note}\n{judgement.details}", advice)
                return
