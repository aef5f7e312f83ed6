"""What a setter hides in a statement reaches no contestant."""

import pytest
from packages import export, make

from problemsetting.packages.public_statement import public_text


@pytest.mark.parametrize(
    ("kind", "source", "public"),
    [
        (".md", "a <!-- x --> b", "a  b"),
        (".md", "a\n\n<!-- x\n\n```\ny\n```\n-->\nb", "a\n\n\nb"),
        (".md", "a\n\n<!-- never closed\n\nx", "a\n\n"),
        (".md", "a ` b\n\n<!-- x --> `", "a ` b\n\n `"),
        (".md", "`<!-- a -->` <!-- x -->\n```\n<!-- b -->\n```\n<!-- x -->", "`<!-- a -->` \n```\n<!-- b -->\n```\n"),
        (".md", "a <!-- b, and \\<!-- c", None),
        (".tex", "a % x\n  % x\nb%x\nc", "a %\nb%\nc"),
        (".tex", "a\\\\% x\n100\\% b", "a\\\\%\n100\\% b"),
        (".tex", "a\\iffalse $x \\iff y$ \\fi b\\begin{comment}\nx\n\\end{comment}", "a b"),
        (".tex", "% \\end{document}\na\\end{document}\nx", "a\\end{document}"),
        (".tex", "\\verb|a % b| \\url{a%20b}\n\\begin{verbatim}\n% c\n\\end{verbatim}", None),
        (".txt", "a % b <!-- c -->", None),
    ],
)
def test_comments_go_and_text_stays(kind, source, public):
    assert public_text(source, kind) == (source if public is None else public)


@pytest.mark.parametrize("format", ["domjudge", "cms", "kattis", "polygon"])
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("statement.md", "LEGEND\n\n<!-- HINT ![](HINT.png) -->\n"),
        ("statement.tex", "LEGEND % HINT \\includegraphics{HINT.png}\n\\input{more}\n\\end{document}\nHINT\n"),
    ],
)
def test_no_export_holds_a_comment(space, format, name, source):
    make(space, "plain")
    space.path("statement.md").unlink()
    space.write(name, source)
    space.write("more.tex", "% HINT\n")
    space.write("HINT.png", "HINT")
    everything = b"".join(path.read_bytes() for path in export(space, format).rglob("*") if path.is_file())

    def holds(word):
        return word in everything or word.hex().encode() in everything  # a PDF has its text in hexadecimal

    assert holds(b"LEGEND") and not holds(b"HINT")


def test_polygons_example_is_the_exchange_and_not_the_secret(space):
    space.write("judge/interactor.py", "print('go', flush=True); input(); print('odd', flush=True)")
    space.write("solutions/sum-ac.py", "input(); print('ask', flush=True); input()")
    space.describe({"sample": [{"input": "777"}], "1": [{"input": "8"}]})
    folder = export(space, "polygon") / "statements/english"
    assert [(folder / name).read_text() for name in ("example.01", "example.01.a")] == ["go\nodd\n", "ask\n"]
    assert not any("777" in path.read_text() for path in folder.iterdir())


def test_a_statement_in_a_code_page_is_refused(space):
    make(space, "plain")
    space.path("statement.md").write_bytes("# T\n\nUn café.\n".encode("cp1252"))
    assert space.bon("export", "a", "-f", "domjudge", "-o", "out", code=1).diagnostic("bad-encoding")["line"] == 3
