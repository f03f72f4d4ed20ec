"""Numbers in text: plain ones, and those that spreadsheets write in a local style."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from neuhh.errors import InputError
from neuhh.problems.formats.limits import MAX_MAGNITUDE
from neuhh.search.arrays import Reals

_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:[{0}]\d{{3}})+(?:[{1}]\d*)?"
_SPACES = " '\u2019\u00a0\u202f"
_GROUPED_BY_SPACES = re.compile(_GROUPED.format(_SPACES, ".,"))
_GROUPED_WITH_DECIMAL = {
    ".": re.compile(_GROUPED.format(",", ".")),
    ",": re.compile(_GROUPED.format(".", ",")),
}
_ONLY_ZEROS_AND_ONES = str.maketrans("23456789", "11111111")


def _plain(word: str) -> float | None:
    try:
        return None if "_" in word else float(word)
    except ValueError:
        return None


def checked_number(value: float | None, word: str, line: int, what: str) -> float:
    """Return the value read from `word`, unless it is missing, infinite or absurdly large."""
    if value is None:
        found = f"{word[:40]!r} is not a number" if word else "is empty"
        raise InputError(f"line {line}: {what} {found}")
    if not math.isfinite(value):
        raise InputError(f"line {line}: non-finite {what} ({word[:40]})")
    if abs(value) > MAX_MAGNITUDE:
        raise InputError(
            f"line {line}: {what} {word[:40]} is beyond the limit of {MAX_MAGNITUDE:g}"
        )
    return value


def plain_numbers(words: Sequence[str], line: int, what: str) -> list[float]:
    """Return the words of one line as numbers with decimal points."""
    return [checked_number(_plain(word), word, line, what) for word in words]


def all_plain(words: Sequence[str]) -> Reals | None:
    """Return the words as numbers, quickly, or None if any needs a closer look."""
    try:
        values = np.array(words, dtype=np.float64)
    except ValueError:
        return None
    return values if (np.abs(values) <= MAX_MAGNITUDE).all() and "_" not in "".join(words) else None


def readings(word: str) -> dict[str, float]:
    """Return the word's value under each decimal mark with which it is a number."""
    word = word.replace("\u2212", "-")
    if _GROUPED_BY_SPACES.fullmatch(word):
        word = re.sub(f"[{_SPACES}]", "", word)
    found = {}
    for mark, other in ".,", ",.":
        bare = word.replace(other, "") if _GROUPED_WITH_DECIMAL[mark].fullmatch(word) else word
        if other not in bare and (value := _plain(bare.replace(mark, "."))) is not None:
            found[mark] = value
    return found


def decimal_marks(rows: Iterable[Sequence[str]]) -> set[str]:
    """Return the marks that some word can only be using as its decimal mark."""
    patterns: set[str] = set()  # far fewer than the words
    for words in rows:
        patterns.update("\0".join(words).translate(_ONLY_ZEROS_AND_ONES).split("\0"))
    marked = (readings(word) for word in patterns if "," in word or "." in word)
    return {mark for found in marked if len(found) == 1 for mark in found}


def local_number(word: str, marks: set[str], line: int, what: str, bound: float) -> float:
    """Read a word of a file that uses these decimal `marks`; sizes above `bound` are not meant."""
    found = readings(word)
    values = set(found.values()) if "," in word or "." in word else set(list(found.values())[:1])
    if len(values) > 1:
        values = {value for value in values if abs(value) <= bound} or values
    if len(values) > 1 and len(marks) == 1:
        values = {found[mark] for mark in marks}
    if len(values) > 1:
        raise InputError(
            f"line {line}: {what} {word!r} could be {min(values, key=abs):g} or "
            f"{max(values, key=abs):g}; remove thousands separators, or write a fourth decimal"
        )
    return checked_number(next(iter(values), None), word, line, what)
