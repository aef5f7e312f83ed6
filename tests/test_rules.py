"""Verdicts, expectations and scores: the jury's pure functions, as tables."""

import signal

import pytest

from problemsetting.engine.step import EMPTY, Outcome
from problemsetting.judging.expectations import Agreement, agreement, conclude
from problemsetting.judging.scores import score
from problemsetting.judging.time_limit import TimeLimits, separating_range
from problemsetting.judging.verdicts import Judgement, Verdict, dialogue_verdict, is_near_limit, run_failure
from problemsetting.model import names
from problemsetting.model.languages import BUILT_IN
from problemsetting.model.settings import settings_from
from problemsetting.process.command import Ending, Limits
from problemsetting.toolchain.roles import Solution, Suffix

LIMITS = Limits(cpu_ms=1000, wall_ms=3000, memory_mib=100, stack_mib=100, output_bytes=1000)


def outcome(ending="exited", code=0, cpu=10, wall=10, mib=10, stderr=b""):
    return Outcome(Ending(ending), code, cpu, wall, mib << 10, EMPTY, stderr, {})


def judged(text):
    """`a:AC a:WA b:0.5` is three tests in two sets. A number is a partial score."""
    results = {}
    for number, word in enumerate(text.split()):
        set_name, said = word.split(":")
        judgement = Judgement(Verdict.WA, score=float(said)) if "." in said else Judgement(Verdict(said))
        results[names.TestId(set_name, str(number))] = judgement._replace(score=1) if said == "AC" else judgement
    return results


@pytest.mark.parametrize(
    ("run", "verdict"),
    [
        (outcome(), None),
        (outcome(cpu=1000, wall=3000, mib=100), None),
        (outcome(cpu=1001), "TLE"),
        (outcome(wall=3001), "TLE"),
        (outcome("cpu", cpu=1300), "TLE"),
        (outcome("wall"), "TLE"),
        (outcome(mib=101), "MLE"),
        (outcome("memory"), "MLE"),
        (outcome(code=1), "RE"),
        (outcome("signalled", signal.SIGSEGV), "RE"),
        (outcome("signalled", signal.SIGABRT, stderr=b"std::bad_alloc"), "MLE"),
        (outcome(stderr=b"std::bad_alloc"), None),
        (outcome("stopped"), None),
        (outcome("output", cpu=2000, mib=200), "OLE"),
        (outcome(code=1, cpu=2000, mib=200), "TLE"),
        (outcome(code=1, mib=200), "MLE"),
    ],
)
def test_the_verdict_on_a_run(run, verdict):
    failure = run_failure(run, LIMITS, BUILT_IN["cpp"])
    assert (failure and failure.verdict) == verdict


@pytest.mark.parametrize(
    ("run", "bound"),
    [
        (outcome("signalled", signal.SIGSEGV), False),
        (outcome("signalled", signal.SIGSEGV, mib=95), True),
        (outcome("signalled", signal.SIGTERM), True),
        (outcome(code=1, stderr=b"RecursionError"), True),
        (outcome(code=signal.SIGSEGV, mib=95), False),
    ],
)
def test_which_crashes_depend_on_the_machine(run, bound):
    assert run_failure(run, LIMITS, BUILT_IN["cpp"]).machine_bound is bound


@pytest.mark.parametrize(
    ("run", "near"),
    [
        (outcome(cpu=899), False),
        (outcome(cpu=900), True),
        (outcome(cpu=1300), True),
        (outcome("cpu", cpu=1300), False),
        (outcome("wall", cpu=500, wall=3100), True),
        (outcome("wall", cpu=5, wall=3100), False),
    ],
)
def test_which_times_may_be_noise(run, near):
    assert is_near_limit(run, LIMITS) is near


@pytest.mark.parametrize(
    ("solution", "interactor", "interactor_first", "verdict"),
    [
        (None, "AC", False, "AC"),
        (None, "WA", False, "WA"),
        ("TLE", "JE", False, "JE"),
        ("TLE", "WA", True, "TLE"),
        ("MLE", "AC", False, "MLE"),
        ("RE", "WA", True, "WA"),
        ("RE", "WA", False, "RE"),
        ("RE", "AC", True, "RE"),
    ],
)
def test_the_verdict_on_a_dialogue(solution, interactor, interactor_first, verdict):
    (ruling,) = judged(f"a:{interactor}").values()
    failure = solution and Judgement(Verdict(solution))
    assert dialogue_verdict(failure, ruling, interactor_ended_first=interactor_first).verdict == verdict


@pytest.mark.parametrize(
    ("suffix", "more", "results", "met"),
    [
        ("ac", {}, "a:AC a:AC", True),
        ("ac", {}, "a:AC a:SKIP", True),
        ("ac", {}, "a:SKIP", None),
        ("ac", {}, "a:AC a:0.5", False),
        ("wa", {}, "a:AC a:WA", True),
        ("wa", {}, "a:AC a:TLE", False),
        ("wa", {}, "a:AC a:SKIP", None),
        ("wa", {}, "a:WA a:JE", False),
        ("tle", {}, "a:TLE a:SKIP", True),
        ("re", {}, "a:MLE", False),
        ("re", {"gets": ("MLE",)}, "a:MLE", True),
        ("fail", {}, "a:OLE", True),
        ("fail", {}, "a:CE", False),
        ("brute", {}, "a:TLE a:MLE", True),
        ("brute", {}, "a:TLE a:RE", False),
        (None, {}, "a:WA", True),
        (None, {"passes": ("a",)}, "a:AC b:WA c:AC", True),
        (None, {"passes": ("a",)}, "a:AC b:AC c:WA", False),
        (None, {"passes": ("a",)}, "a:WA b:WA", False),
        (None, {"passes": ("a",)}, "a:AC b:SKIP", None),
    ],
)
def test_expectations(suffix, more, results, met):
    suffix, results = suffix and Suffix(suffix), judged(results)
    solution = Solution(None, suffix, **{"passes": None, **more})
    settings = settings_from({"sets": {"c": {"needs": ["b"]}}})
    assert conclude(solution, suffix, results, list(results), settings).met is met


@pytest.mark.parametrize(
    ("suffix", "verdict", "found"),
    [("ac", "AC", "AGREES"), ("ac", "TLE", "DISAGREES"), ("brute", "MLE", "TOO_SLOW"), ("brute", "RE", "DISAGREES")],
)
def test_what_a_second_solution_says_of_an_answer(suffix, verdict, found):
    assert agreement(Suffix(suffix), Verdict(verdict)) is Agreement[found]


@pytest.mark.parametrize(
    ("results", "earned"),
    [
        ("a:AC b:AC", 100),
        ("a:AC b:WA b:SKIP", 30),
        ("a:WA b:AC", 0),
        ("a:0.5 b:AC", 15),
        ("a:AC b:0.25 b:0.5", 47.5),
        ("a:AC b:AC b:SKIP", None),
        ("a:JE b:AC", None),
        ("a:CE b:CE", 0),
    ],
)
def test_scores(results, earned):
    settings = settings_from({"sets": {"a": {"points": 30}, "b": {"points": 70, "needs": ["a"]}}})
    results = judged(results)
    assert score(results, list(results), settings) == earned
    assert score(results, list(results), settings_from({})) is None


@pytest.mark.parametrize(("seconds", "limits"), [(None, (1000, 10_000, 10_000)), (8, (8000, 8000, 16_000))])
def test_the_limits_that_are_known_before_any_run(seconds, limits):
    known = TimeLimits(settings_from({"time_limit": seconds}))
    assert (known.lowest.ms, known.for_new_tests_ms, known.for_answers_ms(stand_in=False)) == limits


def test_the_range_that_tells_fast_from_slow():
    assert separating_range([100, 300], [1100, 2000], 1000) == (300, 1100, False)
    assert separating_range([100], [1400], 1000) == (100, 1300, True)
    assert separating_range([1200], [1100], 1000) is separating_range([100], [], 1000) is None
