"""Mutant schemata: many mutants of a C or C++ source in one program, so that one compile serves them all."""

import re
from collections.abc import Mapping
from dataclasses import replace

from problemsetting.strength.mutation import Mutation, Span
from problemsetting.toolchain.program import Program

VARIABLE = "BON_MUTANT"
# In a file of its own, out of reach of the solution's macros. The solution sees a constant, and optimises for one.
_CHOOSER = b"""#include <stdlib.h>
int bon_mutant;
__attribute__((constructor(101))) static void bon_choose(void) { bon_mutant = atoi(getenv("%s")); }
""" % VARIABLE.encode()
_LEADING_INCLUDES = re.compile(rb"(?:\s++|//.*+|/\*(?s:.*?)\*/|#[ \t]*(?:include|pragma).*+)*+")


def schema_of(program: Program, mutations: Mapping[int, Mutation]) -> Program:
    """The program with all these mutations in it. `VARIABLE` chooses one by its number, from 1, at run time."""
    source = program.source
    scopes: dict[tuple[Span, str], list[int]] = {}
    for number, mutation in mutations.items():
        assert mutation.switch
        scopes.setdefault((mutation.switch[1], mutation.switch[0]), []).append(number)
    # Scopes nest as the syntax does, so each needs only a text before it and a text after it.
    insertions = [(_LEADING_INCLUDES.match(source).end(), 0, 0, b"\nextern const int bon_mutant;\n")]  # type: ignore[union-attr]
    for order, ((span, way), numbers) in enumerate(
        sorted(scopes.items(), key=lambda pair: (-pair[0][0][1], pair[0][0][0], pair[0][1]))
    ):
        choice, opener, closer = {
            "value": (b"bon_mutant == %d ? (%s) :", b"(%s (", b"))"),
            "condition": (b"bon_mutant == %d ? !!(%s) :", b"(%s !!(", b"))"),
            "statement": (b"if (bon_mutant == %d) { %s } else", b"{%s {", b"}}"),
        }[way]
        marked = (
            b'\n#line 1 "bon-mutant-%d"\n' % each + choice % (each, mutations[each].applied(source, span))
            for each in numbers
        )
        insertions += [
            (span[0], 2, order, opener % (b"".join(marked) + b'\n#line 1 "original"\n')),
            (span[1], 1, -order, closer),
        ]
    pieces, done = [], 0
    for place, _, _, text in sorted(insertions):
        pieces += [source[done:place], text]
        done = place
    chooser = f"bon-chooser.{program.language_name}"
    files = {**program.files, program.main: b"".join([*pieces, source[done:]]), chooser: _CHOOSER}
    return replace(program, files=files, units=(*program.units, chooser))


def blamed(compiler_output: str) -> set[int]:
    return set(map(int, re.findall(r"bon-mutant-(\d+)", compiler_output)))
