"""The statement in the forms that judges take: TeX, TeX in sections, and PDF."""

import io
import re
import shutil
import textwrap
from pathlib import Path

from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Executable, Step
from problemsetting.packages.export.contents import Contents
from problemsetting.packages.export.problem import ExportProblem
from problemsetting.packages.polygon_names import SECTIONS
from problemsetting.packages.public_statement import public_text
from problemsetting.packages.tex import PICTURES, with_inputs
from problemsetting.text import excerpt, read_text, to_bytes
from problemsetting.toolchain.tools import BUILD_LIMITS

_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_HEADING = re.compile(r"^\\(?:sub)*section\*?\{([^{}]*)\}(?:\\label\{[^{}]*\})?", re.MULTILINE)
_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
# What pandoc's own template defines and a judge's does not.
_PLAINER_TEX = (
    (r"\\tightlist\n|\\end(?:firsthead|head|foot|lastfoot)\n|\\noalign\{\}", ""),
    (r"\\pandocbounded", ""),
    (r"\\begin\{longtable\}\[\]", r"\\begin{tabular}"),
    (r"\\end\{longtable\}", r"\\end{tabular}"),
    (r"\\(?:top|mid|bottom)rule(?:\(\))?", r"\\hline"),
    (r"(?<!\\)\\[()]", "$"),
    (r"(?<!\\)\\[\[\]]", "$$"),
    (r"\\(?:sub)*section\{", r"\\section*{"),
)


def escape_tex(text: str) -> str:
    return re.sub(r"[\\~^#$%&_{}]", lambda found: _ESCAPES.get(found[0], f"\\{found[0]}"), text)


def _read_public(path: Path, label: str) -> str:
    text = read_text(path, label)
    public = public_text(text, path.suffix.lower())
    if stray := re.search(r"[\udc80-\udcff]", public):
        line = text.count("\n", 0, text.index(stray[0])) + 1
        message = "the statement is not in UTF-8, so contestants would see wrong letters"
        raise BonError("bad-encoding", message, file=label, line=line, help="Save it as UTF-8.")
    return public


class ExportStatement:
    def __init__(self, problem: ExportProblem) -> None:
        self._problem = problem
        self._path = problem.problem.statement
        self.kind = self._path.suffix.lower() if self._path else ""
        self._label = self._problem.problem.workspace.label(self._path) if self._path else ""
        self._text = _read_public(self._path, self._label) if self._path else ""
        if self.kind == ".tex":
            self._text = with_inputs(self._text, self._read_own)
        pdf = self._problem.problem.part("statement.pdf")
        self.own_pdf = self._problem.index.blob(str(pdf)) if pdf.is_file() else None
        if not (self._path or self.own_pdf):
            self._warn("the problem has no statement, so the package has only its title", "Write statement.md.")

    def _read_own(self, name: str) -> str | None:
        folder = self._problem.problem.folder.resolve()
        path = (folder / name).resolve()
        return _read_public(path, name) if path.is_relative_to(folder) and path.is_file() else None

    @property
    def body(self) -> str:
        """The statement's text without its title, which every format keeps apart."""
        if self.kind == ".tex":
            text = re.sub(r"(?s)\A.*\\begin\{document\}|\\end\{(?:document|problem)\}.*", "", self._text)
            text = re.sub(rf"\\problemname{_BRACED}|\\begin\{{problem\}}(?:{_BRACED})*", "", text)
            for heading, command, _ in SECTIONS.values():
                text = re.sub(rf"(?m)^\\{command}s?\b", rf"\\section*{{{heading}}}", text)
            return text.strip() + "\n"
        return re.sub(r"\A\s*# .*\n+", "", self._text) if self.kind == ".md" else self._text

    def pictures(self) -> Contents:
        """The pictures that the statement names, if they are in the problem's folder."""
        folder, found = self._problem.problem.folder.resolve(), Contents()
        for word in sorted(set(re.findall(r"[{(]([\w][\w./ -]{0,200}?)(?=[})]| \")", self._text))):
            for name in (word, *(word + ending for ending in PICTURES)):
                path = (folder / name).resolve()
                if (
                    name.lower().endswith(PICTURES)
                    and ".." not in name
                    and path.is_relative_to(folder)
                    and path.is_file()
                ):
                    found[name] = self._problem.index.blob(str(path))
        return found

    async def tex(self) -> str:
        if self.kind == ".tex":
            return self.body
        if self.kind == ".md" and shutil.which("pandoc"):
            return await self._by_pandoc()
        if self.kind == ".md":
            self._warn("without pandoc, only the statement's headings and math become TeX", "Install pandoc.")
        pieces = re.split(r"(\$\$[^$]+\$\$|\$[^$\n]+\$)", self.body) if self.kind == ".md" else [self.body]
        tex = "".join(piece if place % 2 else escape_tex(piece) for place, piece in enumerate(pieces))
        return re.sub(r"(?m)^(?:\\#)+ +(.*)", r"\\section*{\1}", tex)

    async def sections(self) -> dict[str, str]:
        """The TeX in sections, by Polygon's names. Any other section stays within the one before it."""
        known = {heading.lower(): name for name, headings in SECTIONS.items() for heading in headings}
        sections, name = {"legend": ""}, "legend"
        for place, piece in enumerate(_HEADING.split(await self.tex())):
            if place % 2 and piece.lower().strip(": ") in known:
                name = known[piece.lower().strip(": ")]
            else:
                sections[name] = sections.get(name, "") + (f"\\textbf{{{piece}}}" if place % 2 else piece)
        return {name: text.strip() for name, text in sections.items()}

    def plain_pdf(self) -> bytes:
        """A PDF of the statement's text as it was written. Typesetting it would need a TeX installation."""
        import pydyf

        if self._path:
            advice = "For a typeset one, put statement.pdf beside it."
            self._warn(f"statement.pdf holds {self._path.name} as plain text, in Western European letters only", advice)
        text = f"{self._problem.title}\n\n{self.body}"
        lines = [row for line in text.split("\n") for row in textwrap.wrap(line, 80) or [""]]
        font = {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Courier", "Encoding": "/WinAnsiEncoding"}
        resources = pydyf.Dictionary({"Font": pydyf.Dictionary({"F": pydyf.Dictionary(font)})})
        document, file = pydyf.PDF(), io.BytesIO()
        for start in range(0, len(lines), 56):
            shown = (b"<%s> '" % line.encode("cp1252", "replace").hex().encode() for line in lines[start : start + 56])
            document.add_object(stream := pydyf.Stream([b"BT /F 10 Tf 13 TL 57 800 Td", *shown, b"ET"]))
            page = {"Type": "/Page", "Parent": document.pages.reference, "MediaBox": pydyf.Array([0, 0, 595, 842])}
            document.add_page(pydyf.Dictionary(page | {"Contents": stream.reference, "Resources": resources}))
        document.write(file)
        return file.getvalue()

    async def _by_pandoc(self) -> str:
        engine = self._problem.engine
        tool = await self._problem.builder.tools.named(["pandoc"], "pandoc")
        args = ("--from=commonmark+tex_math_dollars+pipe_tables", "--to=latex", "--wrap=preserve", "--no-highlight")
        given = engine.store.put_bytes(to_bytes(self.body))
        step = Step(Executable(tool.command, tool=tool.identity), BUILD_LIMITS, args, given)
        outcome = await engine.run(step, f"convert {Path(self._label).name}")
        if not outcome.succeeded:
            raise BonError(
                "cannot-export", "pandoc cannot convert it", file=self._label, excerpt=excerpt(outcome.stderr)
            )
        tex = engine.store.read(await engine.clean(outcome.stdout)).decode("utf-8", "surrogateescape")
        for pattern, plain in _PLAINER_TEX:
            tex = re.sub(pattern, plain, tex)
        return tex

    def _warn(self, message: str, advice: str) -> None:
        self._problem.sink.tell("warning", "plain-statement", message, self._label or None, help=advice)
