"""The files that a TeX statement pulls in: pictures and other TeX."""

import re
from collections.abc import Callable

PICTURES = (".png", ".jpg", ".jpeg", ".pdf", ".svg", ".gif", ".eps")
_INPUT = re.compile(r"(?<!\\)%.*|\\(?:input|include)\{(\w[\w./-]*)\}")


def with_inputs(tex: str, read: Callable[[str], str | None]) -> str:
    """Replace each input or include command in TeX with the file that it names. A file is written in only once."""
    seen: set[str] = set()

    def pulled(found: re.Match[str]) -> str:
        if not found[1]:  # a comment
            return found[0]
        name = found[1].removesuffix(".tex") + ".tex"
        if name in seen or len(seen) > 100 or (text := read(name)) is None:
            return found[0]
        seen.add(name)
        return _INPUT.sub(pulled, text)

    return _INPUT.sub(pulled, tex)
