"""The edit distance between two spellings."""

from __future__ import annotations

from string import ascii_lowercase


def allowed_typos(word: str) -> int:
    """How many typos a word of this length can have and still be recognised. A number or a hash can have none."""
    if sum(character.isdigit() for character in word) > 1 or len(word) > 30:
        return 0
    return 0 if len(word) < 5 else 1 if len(word) < 9 else 2


def distance(word: str, other: str) -> int:
    """The number of letters to add, drop, replace or swap with a neighbour to get from one word to the other."""
    return distances_to_prefixes(word, other)[-1]


def distances_to_prefixes(word: str, other: str) -> list[int]:
    """The distance from one word to each start of the other, from the empty start to the whole."""
    earlier: list[int] = []
    previous = list(range(len(other) + 1))
    for row, letter in enumerate(word):
        current = [row + 1]
        for column, facing in enumerate(other):
            cost = min(previous[column] + (letter != facing), previous[column + 1] + 1, current[column] + 1)
            if row and column and letter == other[column - 1] and facing == word[row - 1]:
                cost = min(cost, earlier[column - 1] + 1)
            current.append(cost)
        earlier, previous = previous, current
    return previous


def single_typos(word: str) -> list[str]:
    """The spellings that differ from the word by one typo. Any letter that is put in is an ASCII one."""
    spellings = [word + letter for letter in ascii_lowercase]
    for at in range(len(word)):
        head, tail = word[:at], word[at:]
        spellings += [head + tail[1:2] + tail[0] + tail[2:], head + tail[1:]]
        spellings += [head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])]
    return [spelling for spelling in dict.fromkeys(spellings) if spelling != word]
