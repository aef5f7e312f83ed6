"""Read a Kattis package: legacy, 2025-09 and its drafts, or as DOMjudge keeps it."""

import itertools
import posixpath
import re
import shlex
from fnmatch import fnmatchcase
from typing import Any

from problemsetting.model.languages import BUILT_IN, language_of
from problemsetting.model.names import SAMPLE_SET
from problemsetting.packages.bringing import Bringer, Files, is_source, main_of, unsupported
from problemsetting.packages.draft import Draft
from problemsetting.packages.kattis_groups import Groups, Subtask, Test
from problemsetting.packages.kattis_tables import Table, read_yaml
from problemsetting.packages.marks import Mark, unwrap
from problemsetting.toolchain.roles import Suffix, is_leftover

_FOLDERS = {
    "accepted": Suffix.AC,
    "wrong_answer": Suffix.WA,
    "time_limit_exceeded": Suffix.TLE,
    "run_time_error": Suffix.RE,
    "partially_accepted": Suffix.FAIL,
    "rejected": Suffix.FAIL,
    "brute_force": Suffix.BRUTE,
}
# Kattis has no verdict of its own for too much memory or output.
_VERDICTS = {"AC": ["AC"], "WA": ["WA"], "TLE": ["TLE"], "RTE": ["RE", "MLE", "OLE"]}
_DOMJUDGE = {
    "CORRECT": "AC",
    "ACCEPTED": "AC",
    "TIMELIMIT": "TLE",
    "TIME_LIMIT_EXCEEDED": "TLE",
    "RUN-ERROR": "RTE",
    "RUN_TIME_ERROR": "RTE",
    "OUTPUT-LIMIT": "RTE",
}
_INCLUDE_FOLDERS = {"python": "python3"}


class KattisReader:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._archive, self._bringer = draft, draft.archive, Bringer(draft)
        self._problem = problem = read_yaml(self._archive, "problem.yaml")
        self._legacy = problem.text("problem_format_version", "legacy").startswith("legacy")
        self._kinds = {*problem.words("type"), *problem.words("validation")}
        self._checks = {**self._programs("input_validators"), **self._programs("input_format_validators")}
        self._judges = self._programs("output_validators") if "custom" in self._kinds or not self._legacy else {}
        if self._archive.below("output_validator"):
            inner = self._programs("output_validator")
            nested = len(inner) == 1 and not self._archive.find(next(iter(inner)))
            self._judges = inner if nested else {"output_validator": self._folder("output_validator")}
        self._suffix = "flags" if self._legacy else "args"
        draft.from_bon = any(_mark(files).sets for files in self._checks.values())

    def read(self) -> None:
        draft = self._draft
        for kind in self._kinds & {"multi-pass", "submit-answer"}:
            raise self._archive.fault(f"bon cannot judge a {kind} problem", "problem.yaml")
        if self._kinds & {"custom", "interactive"} and not self._judges:
            raise self._archive.fault("it asks for an output validator, and has none", "problem.yaml")
        self._statement()
        self._limits()
        scores = bool(self._judges) and ("score" in self._kinds or not self._legacy)
        groups = Groups(draft, legacy=self._legacy, judge_scores=scores)
        sets = self._tests(groups.scoring() if "scoring" in self._kinds else groups.pass_fail())
        self._judge(sets)
        for path, files in self._checks.items():
            self._check(path, files, sets)
        self._solutions(groups.has_own_grader)
        for path, files in self._programs("generators").items():
            if not unsupported(files, main := main_of(files)) and main:
                self._bringer.place({**self._loose_parts("generators"), **files}, main, "generators", _stem(path))
            elif not draft.from_bon:
                self._archive.unread.update(self._archive.below(path) or [path])
        if self._problem.values.get("constants") or self._problem.table("grading").text("objective") == "min":
            draft.leave("bon has no constants, and no objective but the highest score", "problem.yaml")
        self._archive.pass_over(r"\.(interaction|download)$|^graders/")

    def _folder(self, path: str) -> dict[str, bytes]:
        names = (
            name for name in self._archive.below(path) if is_source(name) or name in (f"{path}/run", f"{path}/build")
        )
        return {name.removeprefix(f"{path}/"): self._archive.read(name) for name in names}

    def _programs(self, folder: str) -> dict[str, dict[str, bytes]]:
        """Each is a file or a folder."""
        programs: dict[str, dict[str, bytes]] = {}
        for name in self._archive.below(folder):
            first, slash, _ = name.removeprefix(f"{folder}/").partition("/")
            if slash and f"{folder}/{first}" not in programs:
                programs[f"{folder}/{first}"] = self._folder(f"{folder}/{first}")
            elif not (slash or is_leftover(first) or re.search(r"(?i)\.(bin|out|h|hpp|md|txt|yaml)$", first)):
                programs[name] = {first: self._archive.read(name)}
        return programs

    def _loose_parts(self, folder: str) -> Files:
        return {name: text for name, text in self._folder(folder).items() if "/" not in name and is_source(name)}

    def _statement(self) -> None:
        draft, archive, problem = self._draft, self._archive, self._problem
        names = problem.table("name") if isinstance(problem.values.get("name"), dict) else None
        title = names.text("en") or names.text(str(next(iter(names.values), ""))) if names else problem.text("name")
        folder = "statement" if archive.below("statement") else "problem_statement"
        found = [
            name for name in archive.below(folder) if re.fullmatch(rf"{folder}/problem(\.[\w-]+)?\.(tex|md|pdf)", name)
        ]
        found.sort(key=lambda name: not re.search(r"/problem(\.en)?\.\w+$", name))
        if source := next((name for name in found if not name.endswith(".pdf")), None):
            text = archive.read(source)
            named = re.search(rb"plainproblemname:\s*(.*)", text) or re.search(rb"\\problemname\{(.*)\}", text)
            title = title or (named[1].decode("utf-8", "replace").strip() if named else "")
            heading = f"# {title}\n\n".encode("utf-8", "replace") * (source.endswith(".md") and bool(title))
            draft.write("statement" + posixpath.splitext(source)[1], [heading, text])
        if pdf := next((name for name in found if name.endswith(".pdf")), archive.find("problem.pdf")):
            draft.write("statement.pdf", archive.raw_chunks(pdf))
        draft.take_pictures(folder)
        draft.settings |= {"title": title} if (title := title or self._ini("name")) else {}

    def _ini(self, key: str) -> str:
        name = self._archive.find("domjudge-problem.ini")
        found = name and re.search(rf"(?mi)^\s*{key}\s*=(.*)", self._archive.text(name))
        return found[1].strip().strip("'\"") if found else ""

    def _limits(self) -> None:
        settings, limits, name = self._draft.settings, self._problem.table("limits"), self._archive.find(".timelimit")
        beside = [self._ini("timelimit"), self._archive.text(name).strip() if name else ""]
        stated = Table(
            self._archive, name or "domjudge-problem.ini", {"the time limit": beside[1] or beside[0] or None}
        )
        if seconds := limits.number("time_limit", stated.number("the time limit", 0)):
            settings["time_limit"] = seconds
        else:
            usual = limits.number("time_multiplier", 5) if self._legacy else 2
            settings["time_multiplier"] = limits.table("time_multipliers").number("ac_to_time_limit", usual)
        for key, default in (("memory", 2048), ("output", 0)):
            if size := limits.number(key, default):
                settings[f"{key}_limit"] = int(min(size, 1 << 30))

    def _tests(self, subtasks: list[Subtask]) -> dict[str, Subtask]:
        draft, archive = self._draft, self._archive
        known = {group: name for files in self._checks.values() for group, name in _mark(files).sets.items()}
        names = {}
        for each in subtasks:
            group = each.path.removeprefix("data/").removeprefix("secret/")
            wanted = known.get(group) or group.replace("/", "-")
            names[each] = draft.set_name(
                "samples" if wanted.lower() == SAMPLE_SET and each.path != "data/sample" else wanted, each.path
            )
        for subtask, name in names.items():
            for test in subtask.tests:
                answer = (
                    archive.find(f"{test.path}.ans")
                    if "interactive" in self._kinds
                    else archive.require(f"{test.path}.ans", "this answer")
                )
                draft.add_test(name, f"{test.path}.in", answer, self._note(test))
            if subtask.points is not None:
                draft.row(name)["points"] = subtask.points
            if subtask.needs:
                draft.row(name)["needs"] = list(dict.fromkeys(names[each] for each in subtask.needs))
        return {name: subtask for subtask, name in names.items()}

    def _note(self, test: Test) -> str:
        own, described = read_yaml(self._archive, f"{test.path}.yaml"), self._archive.find(f"{test.path}.desc")
        if any(str(key).endswith("args") for key in (*own.values, *({"args"} & test.config.values.keys()))):
            self._draft.leave(
                "bon has no arguments for single tests or for solutions", own.file if own.values else test.config.file
            )
        stem = posixpath.basename(test.path)
        said = own.text("description") or (self._archive.text(described) if described else "")
        return ": ".join(filter(None, ["" if stem.isdecimal() else stem, said]))

    def _judge(self, sets: dict[str, Subtask]) -> None:
        draft, shared = self._draft, self._problem.arguments("validator_flags")
        args = {
            name: f"{shared} {each.tests[-1].config.arguments(f'output_validator_{self._suffix}')}".strip()
            for name, each in sets.items()
        }
        usual = next(reversed(args.values()), "")
        if not self._judges:
            draft.settings |= self._comparison(shlex.split(usual))
            if len(set(args.values())) > 1:
                draft.leave(f"bon compares every set alike, here with the flags {usual!r}", "data")
            return
        (path, files), *others = self._judges.items()
        role = "interactor" if "interactive" in self._kinds else "checker"
        for other, _ in others:
            draft.leave("bon runs one output validator, and this is a second", other)
        if (mark := _mark(files)) != Mark():
            draft.take_judge_mark(mark)
            for name in (name for name in files if _stem(name) in ("checker", "interactor")):
                self._bringer.judge(files, name, _stem(name), path)
            return
        self._bringer.judge(files, _main_behind_scripts(files), role, path, link_all=True)
        draft.settings |= {"judge_protocol": "kattis", "full_score": 0} | ({"judge_args": usual} if usual else {})
        for name, subtask in sets.items():
            draft.row(name).update({"judge_args": args[name]} if args[name] != usual else {})
            draft.row(name).update({"full_score": subtask.points} if subtask.scored_by_judge else {})

    def _comparison(self, flags: list[str]) -> dict[str, Any]:
        settings: dict[str, Any] = {} if "case_sensitive" in flags else {"compare": "tokens-any-case"}
        for flag, value in itertools.pairwise(flags):
            for kind in ("absolute", "relative"):
                if flag in ("float_tolerance", f"float_{kind}_tolerance"):
                    settings[f"{kind}_tolerance"] = Table(self._archive, "problem.yaml", {flag: value}).number(flag, 0)
        if "space_change_sensitive" in flags and settings:
            self._draft.leave(
                "bon cannot hold to the spacing while it allows other letter case or an error", "problem.yaml"
            )
        return settings or ({"compare": "exact"} if "space_change_sensitive" in flags else {})

    def _check(self, path: str, files: Files, sets: dict[str, Subtask]) -> None:
        mark = _mark(files)
        main = _main_behind_scripts(files) if mark == Mark() else main_of(files)
        if language := unsupported(files, main):
            self._draft.leave(f"this input validator is in {language}", path)
        elif main and (
            name := self._bringer.check(
                files,
                main,
                Mark(name=_stem(path) + posixpath.splitext(main)[1]) if mark == Mark() else mark,
                link_all=True,
            )
        ):
            key, names = f"input_validator_{self._suffix}", (posixpath.basename(path), _stem(path))
            given = {
                each: {test.config.arguments(key, *names) for test in subtask.tests} for each, subtask in sets.items()
            }
            if mark == Mark() and not name.endswith(".ctd"):
                self._draft.take_check_args(name, {each: min(args) for each, args in given.items() if len(args) == 1})
                if any(len(args) > 1 for args in given.values()):
                    self._draft.leave("a set's tests have different validator flags, so they get none", path)

    def _solutions(self, has_own_grader: bool) -> None:
        draft, expectations = self._draft, read_yaml(self._archive, "submissions/submissions.yaml")
        folders = dict.fromkeys(
            name.split("/")[1] for name in self._archive.below("submissions") if name.count("/") > 1
        )
        accepted = []
        for path, own in (
            (path, files) for folder in folders for path, files in self._programs(f"submissions/{folder}").items()
        ):
            main, folder = main_of(own), path.split("/")[1]
            if language := unsupported(own, main):
                draft.leave(f"this solution is in {language}", path)
                continue
            assert main
            language = language_of(main, BUILT_IN) or ""
            included = self._folder(f"include/{_INCLUDE_FOLDERS.get(language, language)}") or self._folder(
                "include/default"
            )
            if language not in ("c", "cpp") and any(_stem(name).lower() == "main" for name in included):
                draft.leave("include/ starts this solution through a main file of its own", path)
                continue
            suffix, gets = self._expectation(expectations, path, own[main])
            # What such a solution lacks may show only in the grader's score.
            suffix = None if folder == "partially_accepted" and has_own_grader else suffix
            files = {**own, **included}
            name = self._bringer.solution(
                files,
                main_of(files) or main if language in ("c", "cpp") else main,
                _stem(path),
                suffix,
                gets,
                link_all=True,
            )
            accepted += [(language not in ("c", "cpp"), name)] * name.rpartition(".")[0].endswith("-ac")
        if accepted:
            draft.settings["main"] = min(accepted)[1]
        if any(is_slow for is_slow, name in accepted if name.endswith(".py")) and not draft.from_bon:
            draft.comments += [
                "Kattis runs Python under PyPy. For times like its own:",
                "[languages.python]",
                'compiler = "pypy3"',
            ]

    def _expectation(self, expectations: Table, path: str, source: bytes) -> tuple[Suffix | None, list[str]]:
        relative = path.removeprefix("submissions/")
        suffix = _FOLDERS.get(relative.partition("/")[0])
        required = ["RTE"] * (suffix is Suffix.RE)
        stated = re.search(rb"@EXPECTED_RESULTS@:([\w, -]+)", source)
        permitted = (
            [_DOMJUDGE.get(word, "WA") for word in re.findall(r"[\w-]+", stated[1].decode().upper())] if stated else []
        )
        required = permitted if permitted and "AC" not in permitted else required
        for pattern in map(str, expectations.values):
            if any(fnmatchcase(f"{relative}/", f"{each.rstrip('/')}/*") for each in _alternatives(pattern)):
                row = expectations.table(pattern)
                required, permitted = row.words("required") or required, row.words("permitted") or permitted
                if not self._draft.from_bon and any(
                    re.match(r"score$|message$|sample|secret", str(key)) for key in row.values
                ):
                    self._draft.leave(
                        "bon holds a solution to a verdict, not to a score, a message or a group", row.file
                    )
        verdicts = [verdict for word in required for verdict in _VERDICTS.get(word, ())]
        if verdicts and "AC" not in verdicts:
            return Suffix(verdicts[0].lower()), verdicts[1:]
        if set(permitted) - {"AC"} and "AC" in permitted and (stated or suffix in (None, Suffix.AC)):
            return (Suffix.BRUTE if set(permitted) == {"AC", "TLE"} else None), []
        return (Suffix.AC if permitted == ["AC"] else suffix), []


def _alternatives(pattern: str) -> list[str]:
    found = re.search(r"\{([^{}]*)\}", pattern)
    if not found or pattern.count("{") > 4:
        return [pattern]
    return [
        each
        for word in found[1].split(",")[:20]
        for each in _alternatives(pattern[: found.start()] + word + pattern[found.end() :])
    ]


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _mark(files: Files) -> Mark:
    return unwrap(files.get("run", b""))[0] or Mark()


def _main_behind_scripts(files: Files) -> str | None:
    """A `run` script that does more than start the program could change what the program's exit code means."""
    lines = [
        line for line in files.get("run", b"").splitlines() if line.strip() and not re.match(rb"\s*(#|set -|cd )", line)
    ]
    return main_of(files) if len(lines) <= 1 and not re.search(rb"[;|<>]|&&", b"".join(lines)) else "run"
