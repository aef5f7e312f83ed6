"""A validator must accept every input known to be legal, and reject damaged ones and a near miss for each rule."""

import re

from problemsetting.audit.input_checks import let_through
from problemsetting.construct.draft import Draft
from problemsetting.construct.findings import Findings
from problemsetting.construct.known import Known
from problemsetting.construct.scratch import NEAR_MISSES, VALIDATOR, WAIVED
from problemsetting.engine.step import Blob
from problemsetting.stages.check_runs import InputCheck
from problemsetting.stages.generator import CallError, Generator, open_generator
from problemsetting.stages.report import Case
from problemsetting.text import to_bytes

_SHOWN = 5


class Maker:
    """Makes the inputs of a draft's entries."""

    def __init__(self, draft: Draft) -> None:
        self._context = draft.context
        self._generators: dict[str, Generator] = {}

    async def make(self, case: Case, *, afresh: bool = False) -> Blob:
        """Raises CallError, or BonError for a generator that is missing or does not compile."""
        assert case.call
        name, engine = case.call.entry.generator, self._context.engine
        if name is None:
            return await engine.clean(engine.store.put_bytes(to_bytes(case.call.entry.input + "\n")))
        if name not in self._generators:
            self._generators[name] = open_generator(self._context, name)
        return await self._generators[name].make(case.call, f"generate {case.id}", afresh=afresh)


async def gate_validator(draft: Draft, known: Known, validator: InputCheck, maker: Maker, findings: Findings) -> None:
    findings.legal_inputs, findings.legal_from, findings.waived = len(known.legal), known.legal_from, draft.waived
    if not draft.validator.testlib:
        findings.fail("validator-too-loose", f"{VALIDATOR} must be a testlib validator")
        return
    refusals: dict[Case, str] = {}
    cases = list(dict.fromkeys([*known.legal, *known.existing]))

    async def try_legal(case: Case) -> None:
        if case.input and len(refusals) < _SHOWN:
            finding = await validator.examine(case.input, case.id.set, str(case.id))
            findings.reached_before.update(end for bound in finding.bounds for end, hit in bound.ends.items() if hit)
            if finding.complaint:
                refusals[case] = f"{case.id}: {finding.excerpt or finding.complaint}"

    await draft.context.engine.each(cases, try_legal)
    if refusals:
        advice = (
            "Compare it with the statement. If it is right, then those inputs are wrong, and the setter must mend them."
        )
        shown = "\n".join(refusals[case] for case in cases if case in refusals)
        findings.fail("validator-too-strict", f"{VALIDATOR} rejects inputs that are given as legal", shown, advice)
        return
    await gate_damage(draft, validator, cases, findings)
    await _gate_near_misses(draft, known, validator, maker, findings)


async def gate_damage(draft: Draft, validator: InputCheck, valid: list[Case], findings: Findings) -> None:
    if passed := await let_through(draft.context, [validator], valid):
        advice = "Read each space and line end, and finish with readEof()."
        findings.fail("validator-too-loose", f"{VALIDATOR} accepts damaged inputs", "\n".join(passed.values()), advice)


async def _gate_near_misses(
    draft: Draft, known: Known, validator: InputCheck, maker: Maker, findings: Findings
) -> None:
    reasons: dict[Case, str] = {}
    faults: dict[Case, str] = {}

    async def try_miss(case: Case) -> None:
        try:
            finding = await validator.examine(await maker.make(case), "near-miss", str(case.id))
        except CallError as error:
            faults[case] = f"its generator {error} {error.excerpt}"
            return
        if finding.complaint and not finding.broke:
            reasons[case] = finding.cause.removeprefix("FAIL ")
        else:
            faults[case] = finding.complaint or "it is accepted"

    await draft.context.engine.each(draft.near_misses, try_miss)
    entries = {case: case.call.entry for case in draft.near_misses if case.call}
    findings.near_misses = [(entry.note, reasons[case]) for case, entry in entries.items() if case in reasons]
    if faults:
        shown = "\n".join(
            f"line {entry.line} ({entry.note}): {faults[case]}" for case, entry in entries.items() if case in faults
        )
        findings.fail("validator-too-loose", f"some of {NEAR_MISSES} is not rejected", shown)
    cited = {
        number for entry in entries.values() for number in re.findall(r"\bC\d+\b", entry.note)
    } | draft.waived.keys()
    missing = [f"{number}: {text}" for number, text in known.constraints.items() if number not in cited]
    if missing or not entries:
        advice = f"Add one to {NEAR_MISSES}, with the number in its note, or say in {WAIVED} why it needs none."
        findings.fail("near-miss-missing", "each rule of the statement needs a near miss", "\n".join(missing), advice)
