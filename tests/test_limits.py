"""Real misbehaving programs, and real accidents."""

import os
import resource
import signal
import subprocess
import sys

import pytest
from harness import BON, CORRECT, GENERATOR, burn, c_solution, is_running, needs, wait_until

pytestmark = needs("gcc")
TOUCH = "volatile char *p = malloc({0} << 20); for (int i = 0; i < {0} << 20; i += 4096) p[i] = 1; free((void *)p);"
DEEP = "int deep(int n) { volatile char frame[100]; frame[0] = 1; return n ? deep(n - 1) + frame[0] : 0; }"


@pytest.fixture
def judge(space):
    def judge(source, settings="time_limit = 2\nmemory_limit = 256\noutput_limit = 1", name="x.c", *args, **options):
        space.one_test()
        space.write("problem.toml", settings)
        space.write(f"solutions/{name}", source)
        return space.bon(*args, **options).first(name)

    return judge


@pytest.mark.parametrize(
    ("source", "verdict", "reason"),
    [
        (c_solution(after="exit(10);"), "RE", "code 10"),
        (c_solution(after="raise(SIGSEGV);"), "RE", "SIGSEGV"),
        (c_solution(TOUCH.format(300)), "MLE", "256 MiB"),
        (c_solution("for (;;) { volatile char *p = malloc(4096); *p = 1; }"), "MLE", "256 MiB"),
        (c_solution("if (!fork()) for (;;) { volatile char *p = malloc(4096); *p = 1; } sleep(9);"), "MLE", "256 MiB"),
        (c_solution("big[a] = 1;", top="volatile char big[500 << 20];"), "AC", ""),
        (c_solution("a += deep(1000000) - 1000000;", top=DEEP), "AC", ""),
        (c_solution('for (;;) puts("flood");'), "OLE", "printed more"),
        (c_solution('for (;;) fprintf(stderr, "%1000d", a);'), "OLE", "printed more"),
        (c_solution('signal(SIGXFSZ, SIG_IGN); for (;;) puts("flood");'), "OLE", "printed more"),
    ],
    ids=range(10),
)
def test_verdicts(judge, source, verdict, reason):
    result = judge(source)
    assert result["verdict"] == verdict
    assert reason in result.get("reason", "")


def test_a_trivial_program_is_not_charged_bons_memory(judge):
    assert 0 < judge(c_solution())["memory_kib"] < 16 << 10


@pytest.mark.parametrize(("seconds", "verdict"), [(0.3, "AC"), (0.7, "TLE"), (1000, "TLE")])
def test_the_limit_is_applied_as_given(judge, seconds, verdict):
    assert judge(c_solution(burn(seconds)), "time_limit = 0.5")["verdict"] == verdict


def test_a_sleeper_is_stopped_and_its_output_ignored(judge):
    result = judge(c_solution(after="sleep(1000);"), "time_limit = 0.2")
    assert (result["verdict"], "idle" in result["reason"]) == ("TLE", True)


def test_a_cached_timeout_is_run_again_under_a_longer_limit(judge):
    assert [judge(c_solution(burn(0.4)), f"time_limit = {limit}")["verdict"] for limit in (0.1, 1, 0.1)] == [
        "TLE",
        "AC",
        "TLE",
    ]


def test_too_many_jobs_do_not_make_a_solution_slow(space):
    space.describe({"1": [{"generator": "gen.py", "input": "5", "count": 16}]})
    space.write("problem.toml", "time_limit = 0.25")
    space.write("solutions/x-ac.c", c_solution(burn(0.2)))
    one_core = {min(os.sched_getaffinity(0))}
    space.bon("--jobs", "16", preexec_fn=lambda: os.sched_setaffinity(0, one_core))


def test_a_time_near_the_limit_is_measured_again(judge, tmp_path):
    noisy_once = f'if (access("{tmp_path}/ran", F_OK)) {{ fopen("{tmp_path}/ran", "w"); {burn(0.6)} }}'
    assert judge(c_solution(noisy_once), "time_limit = 0.5")["verdict"] == "AC"


def test_a_language_can_be_given_more_time(judge):
    assert judge(c_solution(burn(0.4)), "time_limit = 0.2\n[languages.c]\ntime_factor = 4")["verdict"] == "AC"


def test_no_process_outlives_its_run(judge, tmp_path):
    note = f'FILE *f = fopen("{tmp_path}/pids", "a"); fprintf(f, "%d\\n", getpid()); fclose(f); sleep(1000);'
    source = c_solution(f"if (!fork()) {{ {note} }} if (!fork()) {{ setsid(); {note} }} usleep(300000);")
    assert judge(source)["verdict"] == "AC"
    assert [is_running(pid) for pid in (tmp_path / "pids").read_text().split()] == [False, False]


def test_programs_get_no_secrets(space):
    space.env["SOME_API_KEY"] = "hunter2"
    space.write("generators/gen.py", "import os; print(os.environ)")
    space.bon("-generateInput")
    assert "hunter2" not in space.read("io/1/1.in")


@pytest.mark.parametrize("hang", ["while True: pass", "import time; time.sleep(1000)"])
@pytest.mark.parametrize(
    ("file", "code"), [("generators/gen.py", "generator-failed"), ("checkers/c.py", "check-failed")]
)
def test_a_tool_that_hangs_is_stopped(space, hang, file, code):
    space.write("problem.toml", "tool_time_limit = 0.3")
    space.write(file, hang)
    result = space.bon(code=1)
    assert "tool_time_limit" in result.diagnostic(code)["help"]
    assert result.problem["invalid"] == []


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_stopping_bon_leaves_no_process_and_no_half_of_anything(space, tmp_path, number, code):
    space.bon()
    before = space.files()
    gate, pids = tmp_path / "gate", tmp_path / "pids"
    waiting = f"print(os.getpid(), file=open({str(pids)!r}, 'a'), flush=True)\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.01)\n"
    space.write("generators/gen.py", f"import os, time\nprint(5, end=' ', flush=True)\n{waiting}{GENERATOR}")
    process = space.start(start_new_session=True)
    wait_until(lambda: pids.exists() and pids.read_text())
    os.killpg(process.pid, number)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == code
    wait_until(lambda: not any(map(is_running, pids.read_text().split())), 5)
    assert space.files() == before
    gate.touch()
    space.bon()
    assert space.read("io/1/1.in") == "5 1 10\n"
    assert not (space.cache / "bon-cache/scratch").exists()


UNCHECKED_WRITES = c_solution('printf("%d %d\\n", a, b); for (int i = 0; i < 3000000; i++) putchar(32);')


@pytest.mark.parametrize("folder", ["cache", "io"])
def test_a_full_disk_leaves_no_partial_file(space, folder):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    space.describe({"1": [{"generator": "gen.c", "seed": 1, "input": "2"}]})
    space.write("generators/gen.c", UNCHECKED_WRITES)
    small = space.cache if folder == "cache" else space.path("io")
    small.mkdir()
    script = """small=$1; shift; mount -t tmpfs -o size=2m none "$small" && { "$@"; echo "exit $?"; }
        find problems/a/io -type f ! -name .bon.json; echo "then"
        mount -o remount,size=64m "$small" && "$@" && wc -c < problems/a/io/1/1.in"""
    command = ["unshare", "-rm", "sh", "-c", script, "sh", small, *BON, "-generateInput"]
    out = subprocess.run(command, cwd=space.root, env=space.env, capture_output=True, text=True).stdout
    assert "No space left on device" in out
    assert "exit 1\nthen\n" in out
    assert out.split()[-1] == "3000006"


def test_a_file_size_limit_is_not_taken_for_a_verdict(space):
    space.write("solutions/x-ac.c", c_solution(after="for (int i = 0; i < 3000000; i++) putchar(32);"))
    limited = space.bon(code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
    assert limited.codes == ["system-error"]
    space.bon()


def test_large_tests_are_streamed(space):
    space.describe({"1": [{"generator": "gen.py"}]})
    space.write(
        "generators/gen.py", "import sys\nfor _ in range(150): sys.stdout.write('1 2' + ' ' * 10**6 + '\\r\\n')"
    )
    space.write("solutions/sum-ac.py", CORRECT)
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); print(resource.getrusage(-1).ru_maxrss)"
    out = subprocess.check_output([sys.executable, "-c", measure, *BON], cwd=space.root, env=space.env, text=True)
    assert space.path("io/1/1.in").stat().st_size == 150 * (10**6 + 4)
    assert int(out.split()[-1]) < 100 << 10
