"""Walk a format and fill it with values. Generating and shrinking differ only in where the values come from."""

from typing import Any, Protocol

from problemsetting.jen.errors import TooLargeError
from problemsetting.jen.expression import Number, Scope
from problemsetting.jen.shape import MAX_VALUES, Block, Group


class Source(Protocol):
    """The values of one occurrence of a group."""

    def columns(self, group: Group, count: int, scope: Scope) -> dict[int, list[Any]]:
        """Of the steady variables."""

    def value(self, group: Group, place: int, row: int, scope: Scope) -> Any:
        """Of a variable whose bounds change from row to row."""

    def inner(self, place: int, row: int) -> "Source": ...


class Filler:
    def __init__(self) -> None:
        self._scope: dict[str, Number] = {}
        self._values = 0

    def fill(self, group: Group, source: Source) -> Block:
        scope = self._scope
        count = group.repetitions(scope)
        self._values += count * max(1, len(group.variables))
        if self._values > MAX_VALUES:
            message = f"with {count:,} repetitions the test would pass the limit of {MAX_VALUES:,} values"
            raise TooLargeError(group.count.key, message, "Lower a maximum, or bound a sum.")
        block = Block(count, source.columns(group, count, scope))
        if group.is_table:
            remember_last_row(group, block, scope)
            return block
        steady, variables, groups, columns = group.steady, group.variables, group.groups, block.columns
        places = sorted([*variables, *groups])
        columns.update({place: [] for place in places if place not in steady})
        for row in range(count):
            scope[group.index] = row + 1
            for place in places:
                if place in groups:
                    columns[place].append(self.fill(groups[place], source.inner(place, row)))
                    continue
                if place not in steady:
                    columns[place].append(source.value(group, place, row, scope))
                scope[variables[place].name] = variables[place].number(columns[place][row])
        return block


def remember_last_row(group: Group, block: Block, scope: dict[str, Number]) -> None:
    """After its group, a variable stands for its last value."""
    for place, variable in group.variables.items() if block.count else ():
        scope[variable.name] = variable.number(block.columns[place][-1])
