"""The part of a statement's source that contestants may see. A setter's comments often hold the solution."""

import re

from markdown_it import MarkdownIt

# In each pattern, what comes before the comment is text in which a comment's marks mean nothing.
_TEX = re.compile(
    r"""
      \\begin\{(?P<verbatim>verbatim\*?|Verbatim|lstlisting|minted)\}.*?(?:\\end\{(?P=verbatim)\}|\Z)
    | \\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s{\[])[^\n]*?(?:(?P=mark)|$)
    | \\(?:url|href)\{[^{}\n]*\}
    | (?P<hidden>
          \\begin\{comment\}.*?(?:\\end\{comment\}|\Z)
        | \\iffalse\b(?:(?!\\(?:if(?!f\b)|else\b|fi\b)).)*+\\fi\b
        | ^[ \t]*%[^\n]*\n?
      )
    | (?P<end>\\end\{document\}).*
    | \\.
    | (?P<percent>%)[^\n]*
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MARKDOWN = re.compile(
    r"""
      \\.
    | (?P<ticks>`++)(?:(?:(?!\n\s*\n).)*?(?<!`)(?P=ticks)(?!`))?
    | (?P<hidden><!--.*?--> | ^<!--.*)
    | <!--.*  # in the middle of a line, one that is never closed is text
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def public_text(source: str, kind: str) -> str:
    """`kind` is the file's extension. Plain text has no comments."""
    if kind == ".tex":
        # A bare % stays, since it joins its line to the next.
        return _TEX.sub(lambda found: "" if found["hidden"] else found["end"] or found["percent"] or found[0], source)
    return _without_html_comments(source) if kind == ".md" else source


def _without_html_comments(markdown: str) -> str:
    lines = markdown.split("\n")
    code = [token.map for token in MarkdownIt().parse(markdown) if token.type in ("fence", "code_block") and token.map]
    pieces, position = [], 0
    for start, end in (*code, (len(lines), len(lines))):
        if position < start:
            prose = "\n".join(lines[position:start])
            pieces.append(_MARKDOWN.sub(lambda found: "" if found["hidden"] else found[0], prose))
        pieces += lines[start:end]
        position = end
    return "\n".join(pieces)
