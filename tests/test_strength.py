from harness import CORRECT, c_solution, needs

PAIR = "a, b = map(int, input().split())\n"


@needs("gcc")
def test_only_kills_that_hold_on_any_machine_count(space):
    space.edit("generators/descriptor.json", '"2": [', '"sample": [')
    space.write("problem.toml", "time_limit = 0.3\nmemory_limit = 64")
    pool = {
        "wrong.py": PAIR + "print((a + b) * (a != 2))",
        "more/crash.py": PAIR + "print(a + b + 0 // (a - 3))",
        "slow.py": "while True: pass",
        "deep.py": "def f(): f()\nf()",
        "deep.c": c_solution("deep(a);", top="int deep(volatile int n) { return deep(n + 1) + n; }"),
        "survivor.py": CORRECT,
        "broken.py": "def",
    }
    for name, source in pool.items():
        space.write(f"/pool/{name}", source)
    result = space.bon("strength", "a", "--pool", "pool")
    assert result.codes == ["pool-skipped"]
    killers = {
        "deep.c": [],
        "deep.py": [],
        "more/crash.py": ["sample/1"],
        "slow.py": [],
        "survivor.py": [],
        "wrong.py": ["1/2"],
    }
    assert result.json["pool"] == {"killed": 2, "total": 6, "killed_without_samples": 1, "killers": killers}
    assert (
        "Killed 2 of 6 (0.333); without the samples, 1 of 6 (0.167)."
        in space.text("strength", "a", "--pool", "pool").out
    )


def test_the_default_pool_is_the_problems_own_wrong_solutions(space):
    assert space.bon("strength", "a", code=1).codes == ["empty-pool"]
    space.write("solutions/x-wa.py", "print(11)")
    assert space.bon("strength", "a").json["pool"]["killers"] == {"x-wa.py": ["1/2", "2/1"]}
