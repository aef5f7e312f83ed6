"""A statement as HTML that needs no network. Nothing in it can become markup of its own choosing."""

import base64
import html
import mimetypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from problemsetting.model.problem import Problem
from problemsetting.packages.public_statement import public_text
from problemsetting.text import read_text

_MAX_IMAGE_BYTES = 8 << 20
_MATH_ATTRIBUTES = ("display", "mathvariant", "stretchy", "fence", "form", "linethickness", "width", "columnalign")


def statement_html(problem: Problem) -> Markup | None:
    path = problem.statement
    if path is None:
        return None
    text = public_text(read_text(path, problem.workspace.label(path)), path.suffix.lower())
    if path.suffix.lower() != ".md":
        return Markup("<pre>{}</pre>").format(text)

    def image(_: object, tokens: Sequence[Token], place: int, *__: object) -> str:
        return _image(problem.folder, unquote(str(tokens[place].attrs["src"])), tokens[place].content)

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.use(dollarmath_plugin, renderer=_math, allow_labels=False, double_inline=True)
    markdown.add_render_rule("image", image)
    return Markup(markdown.render(text))


def _math(tex: str, options: dict[str, Any]) -> str:
    try:
        root = convert_to_element(tex, display="block" if options["display_mode"] else "inline")
    except Exception:  # the converter has no one class for TeX that it cannot read
        return Markup("<code>{}</code>").format(tex)
    for element in root.iter():
        element.text = html.unescape(element.text or "")
        element.attrib = {key: value for key, value in element.attrib.items() if key in _MATH_ATTRIBUTES}
    return ElementTree.tostring(root, encoding="unicode", short_empty_elements=False)


def _image(folder: Path, source: str, description: str) -> str:
    """A picture as a tag that holds its data. Only the problem's own are embedded: the page is made to be passed on."""
    path, kind = (folder / source.replace("\0", "")).resolve(), mimetypes.guess_type(source)[0] or ""
    own = path.is_relative_to(folder.resolve()) and path.is_file()
    if not own or not kind.startswith("image/") or path.stat().st_size > _MAX_IMAGE_BYTES:
        return str(Markup("<em>[image: {}]</em>").format(description or source))
    data = base64.b64encode(path.read_bytes()).decode()
    return str(Markup('<img src="data:{};base64,{}" alt="{}">').format(kind, data, description))
