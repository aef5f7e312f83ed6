"""Turn a Jen format or a checktestdata script into a Python validator that runs without bon."""

from problemsetting.model.toml_lines import parse_toml
from problemsetting.packages.one_file import template, with_modules
from problemsetting.resources import PACKAGE

# The modules that format.py.in imports from bon, directly or not.
BUNDLED_MODULES = (
    "problemsetting.diagnostics",
    "problemsetting.jen.block_builder",
    "problemsetting.jen.constraints",
    "problemsetting.jen.draws",
    "problemsetting.jen.errors",
    "problemsetting.jen.expression",
    "problemsetting.jen.graphs",
    "problemsetting.jen.ranges",
    "problemsetting.jen.reader",
    "problemsetting.jen.render",
    "problemsetting.jen.shape",
    "problemsetting.jen.tables",
    "problemsetting.jen.validate",
    "problemsetting.jen.variables",
)


def jen_validator(text: str, label: str) -> bytes:
    """A Python validator for a Jen format. It carries bon's own reader of formats, so that the two cannot disagree."""
    modules = {name: _module_source(name) for name in BUNDLED_MODULES}
    document = f"FORMAT = {parse_toml(text, label, 'bad-format')!a}\n".encode()
    return with_modules(document + template("format.py.in"), modules)


def checktestdata_validator(source: bytes) -> bytes:
    """A Python validator for a checktestdata script."""
    from checktestdata.parser import parse
    from checktestdata.tokenizer import tokenize

    return str(parse(tokenize(source)).python_code(standalone=True)).encode()


def _module_source(name: str) -> bytes:
    path = PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8").encode()  # read as text, so that line ends are the same on every platform
