"""Write a full Polygon package."""

import json
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from problemsetting.packages.adapters import as_judge, as_testlib_validator
from problemsetting.packages.contents import Contents, under
from problemsetting.packages.finished import Finished, Names, Source, padded
from problemsetting.packages.statement import SECTIONS, Statement, escape_tex
from problemsetting.stages.report import Case
from problemsetting.text import read_clean, to_bytes
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.references import code_only
from problemsetting.toolchain.roles import Solution, Suffix

TAGS = {
    Suffix.AC: "accepted",
    Suffix.WA: "wrong-answer",
    Suffix.TLE: "time-limit-exceeded",
    Suffix.MLE: "memory-limit-exceeded",
    Suffix.RE: "failed",
    Suffix.FAIL: "rejected",
    Suffix.BRUTE: "time-limit-exceeded-or-accepted",
}
_TYPES = {"cpp": "cpp.gcc14-64-msys2-g++23", "c": "c.gcc", "python": "python.3", "java": "java21", "rust": "rust"}
_STANDARD_CHECKERS = {"tokens": "std::wcmp.cpp"}
_READS_STDIN = re.compile(rb"\b(?:cin|scanf|getchar|gets|stdin|input|fileinput|System\.in|Scanner|read|open)\b")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _add(parent: Element, name: str, text: object = None, /, **attributes: object) -> Element:
    given = {
        key.replace("_", "-"): _NOT_XML.sub("?", str(value)) for key, value in attributes.items() if value is not None
    }
    element = ElementTree.SubElement(parent, name, given)
    element.text = None if text is None else str(text)
    return element


async def polygon_package(problem: Finished) -> Contents:
    if any(map(problem.earns_in_part, problem.sets)):
        raise problem.refusal("a set that earns its points times its lowest score", "Export for kattis or cms.")
    if problem.context.problem.sets_itself(["output_limit"]):
        problem.leave_out("output_limit")
    return await _Writer(problem).write()


class _Writer:
    def __init__(self, problem: Finished) -> None:
        self._problem = problem
        self._files: Contents = {}
        self._names = Names("checker", "interactor", "testlib", "check")
        self._generators: dict[str, str] = {}  # of those that Polygon can call, its name for each
        roles = problem.roles
        programs = (roles.checker, roles.interactor, *roles.checks, *problem.generators.values())
        self._testlib = next((each.testlib for each in programs if isinstance(each, Program) and each.testlib), None)

    async def write(self) -> Contents:
        problem = self._problem
        short_name = re.sub(r"[^a-z0-9]+", "-", problem.context.problem.name.lower()).strip("-") or "problem"
        root = Element("problem", {"revision": "1", "short-name": short_name})
        _add(_add(root, "names"), "name", language="english", value=problem.title)
        await self._statement(_add(root, "statements"))
        judging, files = _add(root, "judging", input_file="", output_file=""), _add(root, "files")
        self._resources, self._executables = _add(files, "resources"), _add(files, "executables")
        if self._testlib:
            self._resource("testlib.h", self._testlib, "h.g++")
        await self._add_generators()
        self._tests(_add(judging, "testset", name="tests"))
        await self._assets(_add(root, "assets"))
        _add(_add(root, "properties"), "property", name="exported-by", value="bon")
        ElementTree.indent(root, "    ")
        xml = (
            b'<?xml version="1.0" encoding="utf-8" standalone="no"?>\n' + ElementTree.tostring(root, "unicode").encode()
        )
        return {"problem.xml": xml + b"\n"} | self._files

    def _resource(self, name: str, content: bytes, kind: str | None = None) -> None:
        self._files[f"files/{name}"] = content
        _add(self._resources, "file", path=f"files/{name}", type=kind)

    def _source(self, parent: Element, source: Source, folder: str = "files") -> None:
        if source.language not in _TYPES:
            raise self._problem.refusal(f"the language of {source.name}")
        self._files[f"{folder}/{source.name}"] = source.text
        _add(parent, "source", path=f"{folder}/{source.name}", type=_TYPES[source.language])

    def _executable(self, source: Source, role: Element | None = None) -> None:
        for parent in (_add(self._executables, "executable"), *([] if role is None else [role])):
            self._source(parent, source)

    async def _add_generators(self) -> None:
        problem = self._problem
        for name, generator in problem.generators.items():
            stem = self._names.like(generator.path.stem)
            if not isinstance(generator, Program) or generator.language_name not in _TYPES:
                self._resource(stem + generator.path.suffix.lower(), read_clean(generator.path, generator.label))
                continue
            source = await problem.source(generator, stem, self._testlib)
            self._executable(source)
            # Polygon gives a generator its arguments and nothing else.
            data = problem.context.data.named_by(generator) | problem.context.data.beside(generator)
            if not data and not any(_READS_STDIN.search(code_only(each)) for each in generator.own_sources()):
                self._generators[name] = source.name.rpartition(".")[0]

    def _command(self, case: Case) -> str | None:
        name = case.call and not case.hand_made and self._generators.get(case.call.entry.generator or "")
        if not (name and case.call) or self._problem.context.data.named_in(" ".join(case.call.args)):
            return None
        plain = all(re.fullmatch(r"[\w=.,:+-]+", word, re.ASCII) for word in case.call.args)
        return " ".join([name, *case.call.args]) if plain else None

    def _tests(self, testset: Element) -> None:
        problem, cases = self._problem, self._problem.report.tests
        pattern = f"tests/%0{len(padded(1, len(cases)))}d"
        _add(testset, "time-limit", problem.time_limit_ms)
        _add(testset, "memory-limit", problem.settings.memory_limit << 20)
        _add(testset, "test-count", len(cases))
        _add(testset, "input-path-pattern", pattern)
        _add(testset, "answer-path-pattern", f"{pattern}.a")
        tests, groups = _add(testset, "tests"), _add(testset, "groups")
        for number, case in enumerate(cases, 1):
            assert case.input and case.answer
            self._files |= {pattern % number: case.input, f"{pattern % number}.a": case.answer}
            command, name = self._command(case), case.id.set
            points = float(problem.points(name) * (case is problem.sets[name][0])) if problem.has_points else None
            note = (case.call and case.call.entry.note) or None
            method, sample = "generated" if command else "manual", "true" if case.id.is_sample else None
            _add(tests, "test", method=method, cmd=command, sample=sample, description=note, group=name, points=points)
        for name in problem.sets:
            points = float(problem.points(name)) if problem.has_points else None
            group = _add(
                groups, "group", name=name, points=points, points_policy="complete-group", feedback_policy="icpc"
            )
            if needed := problem.needed(name):
                dependencies = _add(group, "dependencies")
                for each in needed:
                    _add(dependencies, "dependency", group=each)

    async def _assets(self, assets: Element) -> None:
        problem, settings = self._problem, self._problem.settings
        judges = await problem.judges(self._testlib)
        checker = as_judge(problem, judges["checker"]) if "checker" in judges else problem.comparer()
        standard = None if judges or settings.allowed_error else _STANDARD_CHECKERS.get(settings.compare)
        self._executable(checker, element := _add(assets, "checker", name=standard, type="testlib"))
        copy = "check." + checker.name.rpartition(".")[2]
        self._files[copy] = checker.text
        _add(element, "copy", path=copy)
        if "interactor" in judges:
            self._executable(as_judge(problem, judges["interactor"], interacts=True), _add(assets, "interactor"))
        validators = _add(assets, "validators")
        for check in await problem.checks(self._names, self._testlib):
            self._executable(as_testlib_validator(problem, check), _add(validators, "validator"))
        solutions, names = _add(assets, "solutions"), Names()
        for solution in problem.roles.solutions:
            if solution.program.language_name not in _TYPES:
                problem.leave_out(f"the language of {solution.name}", file=solution.program.label)
                continue
            source = await problem.source(solution.program, names.like(solution.program.path.stem))
            self._source(_add(solutions, "solution", tag=self._tag(solution)), source, "solutions")

    def _tag(self, solution: Solution) -> str:
        """To Polygon a tag also rules out every other way to fail."""
        if solution is self._problem.roles.main:
            return "main"
        failures = set(self._problem.failures(solution, self._problem.report.tests))
        if solution.suffix is None:
            return "do-not-run" if solution.passes is None else "rejected" if failures else "accepted"
        expected = "TLE" if solution.suffix is Suffix.BRUTE else solution.suffix.upper()
        return TAGS[solution.suffix] if failures <= {expected} else "rejected"

    async def _statement(self, statements: Element) -> None:
        problem, statement = self._problem, Statement(self._problem)
        store, sections = problem.context.engine.store, await statement.sections()
        limits = f"{{{problem.time_limit_ms / 1000:g} seconds}}{{{problem.settings.memory_limit} megabytes}}"
        tex = f"\\begin{{problem}}{{{escape_tex(problem.title)}}}{{standard input}}{{standard output}}{limits}\n\n"
        files, samples, examples = statement.pictures(), [], ""
        for number, case in enumerate((case for case in problem.report.tests if case.id.is_sample), 1):
            assert case.input and case.answer
            name = f"example.{number:02}"
            files |= {name: case.input, f"{name}.a": case.answer}
            given, answer = (store.read(blob).decode("utf-8", "replace") for blob in (case.input, case.answer))
            samples.append({"input": given, "output": answer, "inputFile": name, "outputFile": f"{name}.a"})
            examples += f"\\exmpfile{{{name}}}{{{name}.a}}%\n"
        parts = {name: f"\\{row[1]}\n{sections[name]}" for name, row in SECTIONS.items() if name in sections}
        notes = parts.pop("notes", "")
        examples = examples and f"\\Examples\n\n\\begin{{example}}\n{examples}\\end{{example}}"
        tex += "\n\n".join(filter(None, (sections["legend"], *parts.values(), examples, notes, "\\end{problem}\n")))
        properties: dict[str, object] = {
            "name": problem.title,
            "language": "english",
            "authorName": "",
            "authorLogin": "",
        }
        properties |= {"input": "", "output": "", "notes": "", "tutorial": "", "interaction": None, "scoring": None}
        properties |= {**sections, "inputFile": "stdin", "outputFile": "stdout", "sampleTests": samples}
        properties |= {"timeLimit": problem.time_limit_ms, "memoryLimit": problem.settings.memory_limit << 20}
        whole = {"problem.tex": to_bytes(tex), "problem-properties.json": json.dumps(properties).encode() + b"\n"}
        apart = {f"{name}.tex": to_bytes(text + "\n") for name, text in {"name": problem.title, **sections}.items()}
        self._files |= under("statements/english", files | whole) | under("statement-sections/english", files | apart)
        path = "statements/english/problem.tex"
        _add(
            statements,
            "statement",
            charset="UTF-8",
            language="english",
            mathjax="true",
            path=path,
            type="application/x-tex",
        )
        if statement.own_pdf:
            self._files[path := "statements/.pdf/english/problem.pdf"] = statement.own_pdf
            _add(statements, "statement", language="english", path=path, type="application/pdf")
