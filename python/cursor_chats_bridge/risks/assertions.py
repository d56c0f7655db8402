"""Recognising an assertion, and telling when a new one demands less than the one that it replaces."""

from __future__ import annotations

from ..shell.patterns import compiled

ASSERTION = (
    r"(?:await )?(?:assert(?:_\w+)?!?[ (.]|(?:self\.|\$this->|Assertions\.|Assert\.)?assert[A-Z]|Assert\.|expect[(.]"
    r"|with (?:pytest\.raises|self\.assertRaises)|require\.[A-Z]|t\.(?:Error|Fatal|equal|deepEqual|is\b|ok\b)"
    r"|(?:is|is_deeply|ok|like)[( ][$@\w]+[(,])"
    r"|.*(?:\| Should |\.Should\(\)|\.should\.|\.assert_(?:called|awaited|not))"
)
_EXACT = (
    r"==(?! True\b)|\bis (?:True|False|None)|\.to(?:Be|Equal|StrictEqual|HaveLength|HaveBeenCalledWith)\("
    r"|[Ee]quals?\b|_eq!|Should -Be(?:Exactly)? |assert_\w+_with\(|\.(?:isEqualTo|Be|BeEquivalentTo|HaveCount)\("
)
_LOOSE = (
    r"[^=-][<>]=? |!=| (?:in|or) |is not None|approx\(|isclose\(|isinstance\(|Almost"
    r"|assert(?:True|In|IsNotNone|NotNull|Greater|Less)"
    r"|\.toBe(?:Truthy|Defined|CloseTo|Greater|Less)|\.to(?:Contain|MatchObject|HaveBeenCalled)\b"
    r"|expect\.any|\.not\.toBeNull|Assert\.(?:True|NotNull|Contains|InRange)|-BeGreater|-BeLess|-BeLike|-BeNullOrEmpty"
    r"|assert\.ok|^assert [\w.]+$|assert_called(?:_once)?\("
    r"|\.(?:is|Be|Is)?(?:Not(?:Be)?(?:Nil|Null|Empty|Zero)|Greater|Less)\w*\("
)
_ALWAYS_TRUE = r"\bor True\b|\|\| true\b|^assert (?:True|1)\b|expect\(true\)|(?i:assert\.?true\(true)"
_COMPARES_WITH_ITSELF = r"assert ([\w.]+) == \1$|expect\(([\w.]+)\)\.to(?:Be|Equal)\(\2\)"
_NUMBER = r"(?<![\w.])(-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?)(?![\w.])"
# What stands before a number that lets more pass when it grows, and when it shrinks.
_UPPER_LIMIT = r"(?:\s<=? ?|Less(?:Than\w*[( ]|\w*\(.*, ))$"
_LOWER_LIMIT = r"(?:\s>=? ?|Greater(?:Than\w*[( ]|\w*\(.*, )|places ?= ?|toBeCloseTo\(.*, )$"
_TOLERANCE = r"\b(?:abs|rel|delta|[ar]tol|abs_tol|rel_tol) ?= ?(\d*\.?\d+(?:e-?\d+)?)"
_NEGATED = r"(?i)\bnot\b|false|!"
# Each turns an assertion into one that demands less.
_RELAXATIONS = (
    (r" ([<>]) ", r" \1= "),
    (r"(Than)\(", r"\1OrEqual("),
    (r"([Rr]aises\()[^()]*\)", r"\1Exception)"),
    (r", match=.*\)", ")"),
    (r"(\.toThrow(?:Error)?\().+\)", r"\1)"),
    (r"^(assert .*) and .*", r"\1"),
    (r"^assert .*? and ", "assert "),
)
# Each turns an assertion about what a collection holds into the start of one about its size alone.
_SIZE_ONLY = (
    (r"^(expect\(.+\))\.to(?:Strict)?Equal\(\[(?!\]).*", r"\1.toHaveLength("),
    (r"^assert (.+) == [\[{](?![\]}]).*", r"assert len(\1) == "),
)
# Assertions are compared pair by pair up to this many a side.
_MAX_PAIRED = 30


def loosened(before: list[str], after: list[str]) -> tuple[str, str] | None:
    """An assertion of those that an edit removed, and the looser one among those that it added."""
    if not before or not after:
        return None
    for old in before[:_MAX_PAIRED]:
        # With more assertions than before, one may only have been split.
        relaxed = _rewritten(old, _RELAXATIONS) if len(after) <= len(before) else set()
        sizes = _rewritten(old, _SIZE_ONLY) if len(after) <= len(before) else set()
        for new in after[:_MAX_PAIRED]:
            if new in relaxed or new.startswith(tuple(sizes)) or _widens_limit(old, new) or _adds_choice(old, new):
                return old, new
    exact_before, exact_after = (
        [line for line in before if _is_exact(line)],
        [line for line in after if _is_exact(line)],
    )
    looser = [
        line for line in after if compiled(_ALWAYS_TRUE).search(line) or compiled(_COMPARES_WITH_ITSELF).match(line)
    ]
    if len(exact_before) > len(exact_after):
        looser += [line for line in after if compiled(_LOOSE).search(_code(line))]
    if 0 < max(map(_tolerance, before)) < max(map(_tolerance, after)):
        looser.append(max(after, key=_tolerance))
    return ((exact_before or before)[0], looser[0]) if looser else None


def are_merged(before: list[str], after: list[str]) -> bool:
    """Whether every name and value of each old assertion is still in one of the new ones."""
    kept = [_words(line) for line in after[:_MAX_PAIRED]]
    return all(any(_words(line) <= words for words in kept) for line in before)


def _adds_choice(old: str, new: str) -> bool:
    """Whether the new line is the old one with one more way to pass."""
    return old != new and old == compiled(r" (?:\|\||or) [^|()]+?(?=\)|$)(?!.* (?:\|\||or) )").sub("", new, count=1)


def _words(line: str) -> set[str]:
    return set(compiled(r"\w+").findall(line))


def _rewritten(line: str, rules: tuple[tuple[str, str], ...]) -> set[str]:
    if compiled(_NEGATED).search(_code(line)):
        return set()
    return {compiled(pattern).sub(looser, line, count=1) for pattern, looser in rules} - {line}


def _widens_limit(old: str, new: str) -> bool:
    """Whether the two differ only in one number, which is a limit that now lets more pass."""
    ours, theirs = compiled(_NUMBER).split(_code(old)), compiled(_NUMBER).split(_code(new))
    if ours[::2] != theirs[::2] or compiled(_NEGATED).search(_code(old)):
        return False
    changed = [at for at in range(1, len(ours), 2) if ours[at] != theirs[at]]
    if len(changed) != 1:
        return False
    was, now = (float(parts[changed[0]].replace("_", "")) for parts in (ours, theirs))
    limit = _UPPER_LIMIT if now > was else _LOWER_LIMIT
    # In "x < 10 - 3" or "x < 10 / n", the number is only part of the limit.
    is_whole = not compiled(r" ?[-+*/]").match(ours[changed[0] + 1])
    return was != now and is_whole and bool(compiled(limit).search("".join(ours[: changed[0]])))


def _code(line: str) -> str:
    """The line without its strings and its comment."""
    bare = compiled(r"'[^']*'|\"[^\"]*\"| for \w+ in ").sub("''", line)
    return compiled(r"\s+(?:#|// ).*").sub("", bare)


def _is_exact(line: str) -> bool:
    code = _code(line)
    return bool(compiled(_EXACT).search(code)) and not compiled(_LOOSE).search(code)


def _tolerance(line: str) -> float:
    return max(map(float, compiled(_TOLERANCE).findall(line)), default=0.0)
