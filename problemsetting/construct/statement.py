"""What can be read out of a statement with no model: its samples, and its inequalities."""

import re
import textwrap
from typing import NamedTuple

_FENCE = re.compile(r"\s*(?:```|~~~|\\(?:begin|end)\{(?:verbatim|lstlisting|Verbatim|alltt)\}|</?pre>)")
_MARKUP = re.compile(r"\\[a-zA-Z]+\*?|[#*_{}:=\-.()]|\bcopy\b|copy$")
_LABEL = re.compile(
    r"(samples?|examples?)? ?\d* ?(?:standard )?(input|output)(?: (example|sample))?(?: for \D*sample input)? ?\d*"
)
_EXAMPLES = re.compile(r"(?:samples?|examples?)(?: tests?| cases?)? ?\d*")
_OTHER_HEADING = re.compile(r"(?:notes?|explanations?|scoring|constraints|hints?|subtasks)\b.{0,30}")
_RELATION = r"(?:\\leq?(?:slant)?\b|\\geq?(?:slant)?\b|\\[lg]t\b|[\u2264\u2265\u2266\u2267]|[<>]=?)"


class Sample(NamedTuple):
    input: str
    output: str | None


def find_samples(statement: str) -> list[Sample]:
    """In the habits of AtCoder, Codeforces, Polygon and Kattis, as Markdown, TeX or plain text."""
    pairs = re.findall(r"\\exmp\s*\{%?(.*?)\}\s*\{%?(.*?)\}", statement, re.DOTALL)
    samples = [Sample(_tidy(given), _tidy(answer)) for given, answer in pairs]
    for kind, lines in _labelled_blocks(statement.split("\n")):
        text = _content(lines, stop_at_blank=kind == "output")
        if kind == "input":
            samples.append(Sample(text, None))
        elif samples and samples[-1].output is None:
            samples[-1] = samples[-1]._replace(output=text)
    return [sample for sample in samples if sample.input]


def _labelled_blocks(lines: list[str]) -> list[tuple[str, list[str]]]:
    """A bare "Input" is the description of the format until a heading has announced examples."""
    blocks: list[tuple[str, list[str]]] = []
    body: list[str] = []
    in_examples = fenced = False
    for line in lines:
        words = "" if fenced or len(line) > 80 else " ".join(_MARKUP.sub(" ", line.lower()).split())
        label = _LABEL.fullmatch(words)
        if label and (in_examples or label[1] or label[3]):
            in_examples, body = True, []
            blocks.append((label[2], body))
        elif (
            _EXAMPLES.fullmatch(words)
            or _OTHER_HEADING.fullmatch(words)
            or (words and re.match(r"#+ \w{3}|\\(sub)*section", line))
        ):
            in_examples, body = in_examples or bool(_EXAMPLES.fullmatch(words)), []
        elif fenced or line.strip() != "Copy":
            body.append(line)
            fenced ^= bool(_FENCE.match(line))
    return blocks


def _content(lines: list[str], *, stop_at_blank: bool) -> str:
    fences = [place for place, line in enumerate(lines) if _FENCE.match(line)]
    if len(fences) >= 2:
        return _tidy("\n".join(lines[fences[0] + 1 : fences[1]]))
    text = _tidy("\n".join(lines))
    # In plain text an explanation follows the output, after a blank line.
    return _tidy(text.partition("\n\n")[0]) if stop_at_blank else text


def _tidy(text: str) -> str:
    lines = (line.rstrip() for line in textwrap.dedent(text.replace("\u00a0", " ")).split("\n"))
    return joined + "\n" if (joined := "\n".join(lines).strip("\n")) else ""


def find_inequalities(statement: str) -> list[str]:
    """Those with a number in them, from the parts that describe the input where those can be told."""
    text = re.sub(r"(?s)```.*?```|\\begin\{verbatim\}.*?\\end\{verbatim\}|(?<!\\)%[^\n]*\n(?=%)", "", statement)
    heading = r"(?im)^(?:#+ *|\**|\\(?:sub)*section\*?\{{|\\)?(?:{})(?:File| format)?[}}*: ]*$"
    if start := re.search(heading.format("input|constraints"), text):
        parts = re.split(
            heading.format(r"(input|constraints|output|notes?|examples?|scoring|sample [\w ]+)"), text[start.start() :]
        )
        text = "\n".join(
            body
            for name, body in zip(parts[1::2], parts[2::2], strict=True)
            if name.lower() in ("input", "constraints")
        )
    formulas = re.findall(r"\$+([^$]{1,200})\$", text) or re.findall(r"[^\n;()]{1,200}", text)
    wanted = (
        " ".join(each.split()).lstrip("-* ")
        for each in formulas
        if re.search(_RELATION, each) and re.search(r"\d", each)
    )
    return list(dict.fromkeys(wanted))
