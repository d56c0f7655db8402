"""How near one spelling is to another."""

from __future__ import annotations

from string import ascii_lowercase


def allowed_typos(word: str) -> int:
    """How many slips a word of this length can have and still be recognised. A number or a hash can have none."""
    if sum(character.isdigit() for character in word) > 1 or len(word) > 30:
        return 0
    return 0 if len(word) < 5 else 1 if len(word) < 9 else 2


def distance(one: str, other: str) -> int:
    """The number of letters to add, drop, replace or swap with a neighbour to get from one word to the other."""
    return distances_to_prefixes(one, other)[-1]


def distances_to_prefixes(one: str, other: str) -> list[int]:
    """The distance from one word to each start of the other, from the empty start to the whole."""
    earlier: list[int] = []
    previous = list(range(len(other) + 1))
    for row, letter in enumerate(one):
        current = [row + 1]
        for column, facing in enumerate(other):
            cost = min(previous[column] + (letter != facing), previous[column + 1] + 1, current[column] + 1)
            if row and column and letter == other[column - 1] and facing == one[row - 1]:
                cost = min(cost, earlier[column - 1] + 1)
            current.append(cost)
        earlier, previous = previous, current
    return previous


def one_slip_from(word: str) -> list[str]:
    """The spellings that differ from the word by one slip. Any letter that is put in is an ASCII one."""
    found = [word + letter for letter in ascii_lowercase]
    for at in range(len(word)):
        head, tail = word[:at], word[at:]
        found += [head + tail[1:2] + tail[0] + tail[2:], head + tail[1:]]
        found += [head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])]
    return [spelling for spelling in dict.fromkeys(found) if spelling != word]
