import pytest
from harness import burn, c_program, needs

pytestmark = needs("gcc")

# Sends the test's number, and wants its double back.
ASK = 'int n, got; fscanf(fopen(argv[1], "r"), "%d", &n); printf("%d\\n", n); fflush(stdout);'
RULE = 'if (scanf("%d", &got) != 1) return 2; if (got != 2 * n) return 1;'
READ = 'int n; scanf("%d", &n);'
RIGHT = READ + 'printf("%d\\n", 2 * n); fflush(stdout);'
WRONG = READ + 'puts("-1"); fflush(stdout);'


@pytest.fixture
def talk(empty):
    def talk(solution, interactor=ASK + RULE, tests=1, settings="", code=0):
        empty.describe({"1": [{"input": number} for number in range(1, tests + 1)]})
        empty.write("problem.toml", f"time_limit = 0.3\njudge_time_limit = 1.5\noutput_limit = 1\n{settings}")
        empty.write("judge/interactor.c", c_program(interactor))
        empty.write("solutions/right-ac.c", c_program(RIGHT))
        empty.write("solutions/x.c", c_program(solution))
        return empty.bon("--all-tests", "--jobs", "3", code=code)

    return talk


@pytest.mark.parametrize(
    ("solution", "verdict"),
    [
        (RIGHT, "AC"),
        (WRONG, "WA"),
        (WRONG + "getchar(); getchar(); abort();", "WA"),
        (WRONG + "for (;;) getchar();", "WA"),
        (WRONG + "abort();", "WA"),
        ("abort();", "RE"),
        (READ + "return 3;", "RE"),
        (RIGHT + "return 3;", "RE"),
        ("", "WA"),
    ],
    ids=range(9),
)
def test_the_verdict_is_the_same_fifty_times(talk, solution, verdict):
    assert talk(solution, tests=50).verdicts("x.c") == [verdict] * 50


@pytest.mark.parametrize(
    ("solution", "verdict"),
    [
        (READ + 'printf("%d\\n", 2 * n); scanf("%d", &n);', "TLE"),
        (burn(0.35) + WRONG, "TLE"),
        (RIGHT + "for (;;);", "TLE"),
        (RIGHT + 'for (;;) puts("on and on");', "OLE"),
        (READ + "for (;;) { volatile char *p = malloc(4096); *p = 1; }", "MLE"),
    ],
    ids=range(5),
)
def test_limits_hold_in_a_dialogue(talk, solution, verdict):
    assert talk(solution, settings="memory_limit = 32").verdicts("x.c") == [verdict]


def test_queries_without_reading_end_and_are_the_solutions_fault(talk):
    chatty = (
        ASK
        + 'while (scanf("%d", &got) == 1 && got < 0) { puts("a long reply, to fill the pipe"); fflush(stdout); } return got != 2 * n;'
    )
    assert talk('for (int i = 0; i < 100000; i++) { puts("-1"); fflush(stdout); }', chatty).verdicts("x.c") == ["TLE"]


def test_the_interactors_time_is_not_the_solutions(empty, talk):
    result = talk(RIGHT, burn(1.4) + "usleep(400000);" + ASK + RULE)
    assert result.first("x.c")["verdict"] == "AC"
    assert result.first("x.c")["cpu_ms"] < 100


@pytest.mark.parametrize("fault", ["abort();", "return 3;", "for (;;);", "sleep(1000);"])
def test_an_interactors_failure_is_je(talk, fault):
    interactor = ASK + 'scanf("%d", &got); if (got < 0) ' + fault
    assert talk(WRONG + "getchar(); getchar();", interactor, code=1).verdicts("x.c") == ["JE"]


def test_a_checker_judges_what_the_interactor_wrote(empty, talk):
    empty.write("judge/checker.py", "import sys; exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())")
    result = talk(WRONG, ASK + 'scanf("%d", &got); fprintf(fopen(argv[2], "w"), "%d\\n", got);')
    assert (result.verdicts("x.c"), empty.read("io/1/1.sol")) == (["WA"], "2\n")


def test_the_kattis_protocol_with_a_hand_written_answer(empty, talk):
    empty.write("io/1/1.sol", "2\n")
    interactor = (
        ASK + 'int want; fscanf(fopen(argv[2], "r"), "%d", &want); scanf("%d", &got); return got == want ? 42 : 43;'
    )
    result = talk(WRONG, interactor, settings='judge_protocol = "kattis"')
    assert (result.verdicts("right-ac.c"), result.verdicts("x.c"), empty.read("io/1/1.sol")) == (["AC"], ["WA"], "2\n")
    assert empty.bon().ran == 0


def test_the_exchange_can_be_read(empty, talk):
    talk(WRONG)
    shown = empty.bon("show", "a", "x", "1/1").json
    assert (shown["verdict"], shown["streams"]["exchange"]["lines"]) == ("WA", ["< 1", "> -1"])
