"""Read a source for the names of the other files that it uses.

Finding too many costs a needless rebuild. A program is built in a folder that holds only what was found, so finding too
few makes the build fail. What a build or a run reads outside that folder is observed: see dependencies.py.
"""

import ast
import re
import warnings
from collections.abc import Callable, Iterator

from problemsetting.model.languages import traits_of

_COMMENT_OR_STRING = re.compile(rb"""//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)')""", re.DOTALL)
_PYTHON_COMMENT_OR_LONG_STRING = re.compile(rb"#[^\n]*|\"{3}.*?(?:\"{3}|\Z)|'{3}.*?(?:'{3}|\Z)", re.DOTALL)
_FILE_NAME = re.compile(rb"[-\w. \x80-\xff]+\.\w+")
_PASCAL_COMMENT_OR_STRING = re.compile(rb"//[^\n]*|\{.*?(?:\}|\Z)|\(\*.*?(?:\*\)|\Z)|'[^'\n]*'", re.DOTALL)
_HASKELL_COMMENT_OR_STRING = re.compile(rb'--[^\n]*|\{-.*?(?:-\}|\Z)|"(?:[^"\\\n]|\\.)*+"', re.DOTALL)


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def without_comments(source: bytes) -> bytes:
    """For the languages with C's comments."""
    return _COMMENT_OR_STRING.sub(lambda match: match[1] or b" ", source)


def code_only(source: bytes) -> bytes:
    """Without strings either, and with each line where it was."""
    return _COMMENT_OR_STRING.sub(lambda match: b" " + b"\n" * match[0].count(b"\n"), source)


def replace_in_code(source: bytes, pattern: bytes, replacement: Callable[[re.Match[bytes]], bytes]) -> bytes:
    """Like `re.sub`, but not inside comments or strings."""
    either = re.compile(rb"(?P<wanted>%s)|(?s:%s)" % (pattern, _COMMENT_OR_STRING.pattern), re.MULTILINE)
    return either.sub(lambda found: found[0] if found["wanted"] is None else replacement(found), source)


def _pascal_code(source: bytes) -> bytes:
    return _PASCAL_COMMENT_OR_STRING.sub(b" ", source)


def _haskell_code(source: bytes) -> bytes:
    return _HASKELL_COMMENT_OR_STRING.sub(b" ", source)


def has_entry_point(source: bytes, language: str) -> bool:
    readers: dict[str, Callable[[bytes], bytes]] = {"python": bytes, "pascal": _pascal_code, "haskell": _haskell_code}
    code = readers.get(language, without_comments)(source)
    return bool(re.search(traits_of(language).entry_point, code))


def shebang_command(source: bytes) -> str:
    """The name of the program that a first line such as `#!/usr/bin/env pypy3` starts, if there is such a line."""
    found = re.match(rb"#![ \t]*(?:\S*/env[ \t]+(?:-\S+[ \t]+)*)?(?:\S*/)?(\S+)", source)
    return _text(found[1]) if found else ""


def c_includes(source: bytes) -> Iterator[tuple[str, bool]]:
    """Each name with whether it is quoted. Any string in a directive counts, for `#include MACRO`."""
    for directive in re.findall(rb"^[ \t]*#[^\n]*", without_comments(source), re.MULTILINE):
        for quoted, angled in re.findall(rb'"([^"\0]{1,250})"|include\W*<([^>\0]{1,250})>', directive):
            yield _text(quoted or angled), bool(quoted)


def first_include(source: bytes) -> str | None:
    """The header that a source includes before it says anything else."""
    found = re.match(rb'\s*#\s*include\s*[<"]([^>"\n]+)', without_comments(source))
    return _text(found[1]) if found else None


def declares_without_defining(source: bytes) -> bool:
    """Whether a C++ source may promise the linker something, such as a function that it only declares."""
    prototype = rb"^[ \t]*(?!return\b|else\b)(?:[\w:<>,]+[ \t*&]+)+[\w:]+[ \t]*\(%s\)[ \t]*(?:const[ \t]*)?;"
    parameters = rb"(?:[ \t]*|(?:const|int|long|char|bool|double|void|unsigned)\b[^\n;]*|[\w:<>]+[ \t*&]+\w+[^\n;+-]*)"
    code = re.sub(rb"[^\n]{300,}", b"extern", without_comments(source))  # the pattern is slow on long lines
    return bool(re.search(rb"\bextern\b|" + prototype % parameters, code, re.MULTILINE))


def _python_tree(source: bytes) -> ast.Module | None:
    """None if it cannot be parsed here. The setter's Python may be newer than bon's own."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _outside_functions(tree: ast.AST) -> Iterator[ast.AST]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            waiting += ast.iter_child_nodes(node)


def python_only_defines(source: bytes) -> bool:
    """Whether running it would call nothing, so that it can only be a library."""
    tree = _python_tree(source)
    return tree is not None and not any(isinstance(node, ast.Call) for node in _outside_functions(tree))


def python_imports(source: bytes, *, in_functions: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each module that is imported, as its number of leading dots and its parts."""
    if b"import" not in source:
        return
    if (tree := _python_tree(source)) is None:
        yield from _python_imports_by_words(source)
        return
    for node in ast.walk(tree) if in_functions else _outside_functions(tree):
        match node:
            case ast.Import(names=names):
                yield from ((0, each.name.split(".")) for each in names)
            case ast.ImportFrom(module=module, names=names, level=dots):
                parts = module.split(".") if module else []
                yield dots, parts
                yield from ((dots, [*parts, each.name]) for each in names)
            case ast.Call(
                func=ast.Name(id="import_module" | "__import__") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str() as name), *_],
            ) if re.fullmatch(r"[\w.]+", name):
                yield 0, name.split(".")


def _python_imports_by_words(source: bytes) -> Iterator[tuple[int, list[str]]]:
    source = _PYTHON_COMMENT_OR_LONG_STRING.sub(b"", source)
    text = _text(source).replace("\\\n", " ")
    statements = r"\bfrom[ \t]+(\.*)([\w.]*)[ \t]+import[ \t]*(\([^)]*|[^\n;#]*)|\bimport[ \t]+([^\n;#]*)"
    for dots, module, names, plain in re.findall(statements, text):
        for name in re.findall(r"[\w.]+", plain):
            yield 0, name.split(".")
        if dots or module:
            parts = module.split(".") if module else []
            yield len(dots), parts
            for name in re.findall(r"\w+", names):
                yield len(dots), [*parts, name]
    for name in re.findall(r"""(?:import_module|__import__)\(\s*["']([\w.]+)""", text):
        yield 0, name.split(".")


def rust_modules(source: bytes) -> list[str]:
    return [_text(name) for name in re.findall(rb"\bmod\s+(\w+)\s*;", without_comments(source))]


def rust_included_files(source: bytes) -> list[str]:
    pattern = rb'(?:#\[path\s*=|\binclude(?:_str|_bytes)?!\s*\()\s*"([^"\0]{1,250})"'
    return [_text(name) for name in re.findall(pattern, without_comments(source))]


def haskell_imports(source: bytes) -> list[str]:
    """The paths at which its imports would lie."""
    names = re.findall(rb"\bimport\s+(?:safe\s+)?(?:qualified\s+)?([A-Z][\w.']*)", _haskell_code(source))
    return [_text(name).replace(".", "/") + ".hs" for name in names]


def pascal_units(source: bytes) -> list[str]:
    clauses = re.findall(rb"(?i)\buses\s([^;]*)", _pascal_code(source))
    return re.findall(r"[\w.]+", _text(b" ".join(clauses)))


def pascal_included_files(source: bytes) -> list[str]:
    return [_text(name) for name in re.findall(rb"(?i)\{\$(?:i|include)\s+'?([^'}\0\n]{1,250}?)'?\s*\}", source)]


def javascript_imports(source: bytes) -> list[str]:
    """The modules that it names by a path. Any other is one of Node's own."""
    pattern = rb"""\b(?:require|import|from)[\s(]*["'`]((?:\.\.?/|/)[^"'`\0\n]{0,250})["'`]"""
    return [_text(name) for name in re.findall(pattern, without_comments(source))]


def is_javascript_module(source: bytes) -> bool:
    """Whether it has `import` or `export` statements, which CommonJS lacks."""
    return bool(re.search(rb"""(?m)^[ \t]*(?:import|export)(?:[ \t]+[\w$]|[ \t]*[{*"'])""", without_comments(source)))


def identifiers(source: bytes) -> set[str]:
    return set(re.findall(r"[\w$]+", _text(without_comments(source))))


def java_public_class(source: bytes) -> str | None:
    """The public class at the top level, which javac wants the file to be named after."""
    code = code_only(source)
    for found in re.finditer(rb"\bpublic\s+(?:\w+\s+)*?(?:class|interface|enum|record)\s+([\w$\x80-\xff]+)", code):
        if code.count(b"{", 0, found.start()) == code.count(b"}", 0, found.start()):
            return _text(found[1])
    return None


def java_lacks_class(source: bytes) -> bool:
    """Whether `main` stands outside any class, as Java 25 allows."""
    code = code_only(source)
    starts = (found.start() for found in re.finditer(traits_of("java").entry_point, code))
    return any(code.count(b"{", 0, start) == code.count(b"}", 0, start) for start in starts)


def java_main_class(source: bytes) -> str:
    """The public class, or else the top-level one that holds main."""
    code = code_only(source)
    before = re.split(traits_of("java").entry_point, code)[0]
    classes = re.finditer(rb"\b(?:class|interface|enum|record)\s+([\w$\x80-\xff]+)", before)
    outer = [found[1] for found in classes if code.count(b"{", 0, found.start()) == code.count(b"}", 0, found.start())]
    return java_public_class(source) or _text(outer[-1] if outer else b"Main")


def quoted_paths(source: bytes) -> list[str]:
    """Strings that could be the path of a file."""
    return [_text(path) for path in re.findall(rb"""(?<=["'])[\w.\x80-\xff][-\w./ \x80-\xff]{2,200}(?=["'])""", source)]


def quoted_folders(source: bytes) -> list[str]:
    """The folders with which strings start, as `"data/%d.txt"` starts with data. Included headers do not count."""
    if b"/" not in source:
        return []
    code = re.sub(rb"(?m)^[ \t]*#[ \t]*include.*", b"", source)
    starts = re.findall(rb"""["']((?:[\w.\x80-\xff][-\w. \x80-\xff]{0,99}/){1,20})([^"'\n/]{0,99})["']""", code)
    # A whole file's name asks for that file alone.
    return [
        _text(folder + rest if rest.isalnum() else folder) for folder, rest in starts if not _FILE_NAME.fullmatch(rest)
    ]


def quoted_absolute_paths(source: bytes) -> list[str]:
    """Strings that could be an absolute path to read from. One with a pattern in it stands for its folder."""
    found = re.findall(rb'(ofstream[^"\n]{0,80})?"((?:/|[A-Za-z]:[/\\])[^"\n\0]{3,250})"(\s*,\s*"[wa])?', source)
    paths = [path for before, path, after in found if not (before or after)]
    return [_text(re.sub(rb"[^/\\]*[%*{].*", b"", path).replace(b"\\\\", b"\\")) for path in paths]
