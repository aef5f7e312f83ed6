"""Read a Kattis package: legacy, 2025-09 and its drafts, or as DOMjudge keeps it."""

import itertools
import posixpath
import re
import shlex
from typing import Any

from problemsetting.diagnostics import some
from problemsetting.model.names import SAMPLE_SET
from problemsetting.packages.bringing import Bringer, unsupported
from problemsetting.packages.draft import Draft
from problemsetting.packages.kattis_groups import Groups, Subtask, Test
from problemsetting.packages.kattis_programs import Packed, programs_in, sources_in, stem_of
from problemsetting.packages.kattis_submissions import Submissions
from problemsetting.packages.kattis_tables import Table, read_yaml
from problemsetting.packages.marks import Mark

_KINDS = "pass-fail|scoring|interactive|multi-pass|submit-answer|default|custom|score"


class KattisReader:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._archive, self._bringer = draft, draft.archive, Bringer(draft)
        self._problem = problem = read_yaml(self._archive, "problem.yaml")
        self._legacy = all(
            "legacy" in each for each in problem.keywords("problem_format_version", "legacy.*|20[0-9].*")
        )
        self._kinds = {word for key in ("type", "validation") for word in problem.keywords(key, _KINDS)}
        folders = ("input_validators", "input_format_validators")
        self._checks = [each for folder in folders for each in programs_in(self._archive, folder)]
        self._judges = self._find_judges()
        self._suffix = "flags" if self._legacy else "args"
        draft.from_bon = any(each.mark for each in self._checks)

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
        for check in self._checks:
            self._check(check, sets)
        Submissions(draft, self._bringer, has_own_grader=groups.has_own_grader).bring()
        self._generators()
        if constants := [f"{{{{{name}}}}}" for name in self._problem.table("constants").values]:
            draft.leave("bon has no constants", "problem.yaml", f"Write in the values of {some(constants)} by hand.")
        if self._problem.table("grading").text("objective") == "min":
            draft.leave("to bon a higher score is always better", "problem.yaml")
        self._archive.pass_over(r"\.(interaction|download)$|^graders/")

    def _find_judges(self) -> list[Packed]:
        archive, folder = self._archive, "output_validator"
        if not archive.below(folder):
            return programs_in(archive, f"{folder}s") if "custom" in self._kinds or not self._legacy else []
        inner = programs_in(archive, folder)
        nested = len(inner) == 1 and not archive.find(inner[0].path)
        return inner if nested else [Packed(folder, sources_in(archive, folder))]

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
            if source.endswith(".md"):
                draft.write("statement.md", [f"# {title}\n\n".encode("utf-8", "replace") * bool(title), text])
            else:
                draft.take_tex(text.decode("utf-8", "replace"), folder)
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
        known = {group: name for each in self._checks if each.mark for group, name in each.mark.sets.items()}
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
        usual = max(
            reversed(args.values()), key=lambda each: (each == shared, [*args.values()].count(each)), default=""
        )
        if not self._judges:
            draft.settings |= self._comparison(shlex.split(usual))
            if odd := [name for name in args if args[name] != usual]:
                draft.leave(
                    f"bon compares every set alike, with the flags {usual!r}, so not as {some(odd)} ask", "data"
                )
            return
        judge, *others = self._judges
        role = "interactor" if "interactive" in self._kinds else "checker"
        for other in others:
            draft.leave("bon runs one output validator, and this is a second", other.path)
        if judge.mark:
            draft.take_judge_mark(judge.mark)
            for name in (name for name in judge.files if stem_of(name) in ("checker", "interactor")):
                self._bringer.judge(judge.files, name, stem_of(name), judge.path)
            return
        self._bringer.judge(judge.files, judge.main, role, judge.path, link_all=True)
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

    def _check(self, packed: Packed, sets: dict[str, Subtask]) -> None:
        if language := unsupported(packed.files, packed.main):
            self._draft.leave(f"this input validator is in {language}", packed.path)
            return
        assert packed.main
        mark = packed.mark or Mark(name=packed.stem + posixpath.splitext(packed.main)[1])
        name = self._bringer.check(packed.files, packed.main, mark, link_all=True)
        if not name or packed.mark or name.endswith(".ctd"):
            return
        key, names = f"input_validator_{self._suffix}", (posixpath.basename(packed.path), packed.stem)
        for set_name, subtask in sets.items():
            args, *others = {test.config.arguments(key, *names) for test in subtask.tests}
            if others:
                self._draft.leave("a set's tests have different validator flags, so they get none", packed.path)
            else:
                self._draft.take_check_args(name, {set_name: args})

    def _generators(self) -> None:
        """The tests do not depend on them, but `bon stress` can use them."""
        shared = {name: text for name, text in sources_in(self._archive, "generators").items() if "/" not in name}
        for packed in programs_in(self._archive, "generators"):
            if packed.main and not unsupported(packed.files, packed.main):
                self._bringer.place({**shared, **packed.files}, packed.main, "generators", packed.stem)
            elif not self._draft.from_bon:
                self._archive.unread.update(self._archive.below(packed.path) or [packed.path])
