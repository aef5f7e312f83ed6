"""Small changes to a test, with no knowledge of its format. The input checks sort out which of them are legal."""

import re
from collections.abc import Sequence
from decimal import Decimal

from problemsetting.jen.draws import Draws

_NUMBER = re.compile(rb"-?[0-9]{1,40}(\.[0-9]{1,40})?")


def edited(test: bytes, draws: Draws, landmarks: Sequence[bytes]) -> bytes:
    """`landmarks` are numbers worth trying anywhere, such as the bounds that the checks name."""
    lines = [line.split(b" ") for line in test.removesuffix(b"\n").split(b"\n")]

    def below(count: int) -> int:
        return draws.integer(0, count - 1)

    for _ in range(1 + below(3) * below(2)):
        row, other = below(len(lines)), draws.pick(lines)
        line = lines[row]
        column = below(len(line))
        alike = [each for each in lines[bool(row) :] if len(each) == len(line)]
        match below(10):
            case 0:
                line[column] = draws.pick(other)
            case 1:
                place = below(len(line))
                line[column], line[place] = line[place], line[column]
            case 2:
                line[:] = draws.pick(alike)
            case 3:
                value = _changed(line[column], draws, landmarks)
                for each in alike if len(alike) > 1 else ():
                    each[column] = value
                line[:] = line if len(alike) > 1 else [value] * len(line)
            case 4:
                _resize(lines, row, len(alike), draws)
            case _:
                line[column] = _changed(line[column], draws, landmarks)
    return b"\n".join(map(b" ".join, lines)) + b"\n"


def _changed(token: bytes, draws: Draws, landmarks: Sequence[bytes]) -> bytes:
    if not _NUMBER.fullmatch(token) or (len(token) > 1 and not token.strip(b"01") and draws.integer(0, 1)):
        if not token:
            return token
        place, source = draws.integers(2, 0, len(token) - 1)
        return (
            token[:place] + token[source : source + 1] + token[place + 1 :]
            if draws.integer(0, 3)
            else token[source : source + 1] * len(token)
        )
    if landmarks and not draws.integer(0, 3):
        return draws.pick(landmarks)
    value = Decimal(token.decode())
    power = Decimal(10) ** draws.integer(0, 18)
    choices = (
        value + 1,
        value - 1,
        value + 1,
        value - 1,
        value * 2,
        value // 2,
        -value,
        value * 10,
        value * 0,
        power,
        value + draws.integer(-9, 9),
    )
    return f"{draws.pick(choices) + 0:f}".encode()


def _resize(lines: list[list[bytes]], row: int, lines_alike: int, draws: Draws) -> None:
    """Takes away or repeats a line or a token, and changes a number before it that may be their count."""
    step, line = draws.integer(0, 1) * 2 - 1, lines[row]
    by_line = lines_alike > 1 or len(line) == 1
    count = lines_alike if by_line else len(line)
    before = [
        (each, place)
        for each in lines[:row]
        for place, token in enumerate(each)
        if token in (b"%d" % count, b"%d" % (count + 1))
    ]
    if before:
        holder, place = before[draws.integer(0, min(len(before), 3) - 1)]
        holder[place] = b"%d" % (int(holder[place]) + step)
        if by_line:
            lines[row : row + 1] = [list(line) for _ in range(1 + step)]
        else:
            line[-1:] = line[-1:] * (1 + step)
