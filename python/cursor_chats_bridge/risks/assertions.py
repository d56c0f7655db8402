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
_ALWAYS_TRUE = (
    r"\bor True\b|\|\| true\b|^assert (?:True|1)\b|expect\(true\)|(?i:assert\.?true\(true)|^assert ([\w.]+) == \1$"
)
# The last of several ways to pass.
_LAST_CHOICE = r" (?:\|\||or) [^|()]+?(?=\)|$)(?!.* (?:\|\||or) )"
_NUMBER = r"(?<![\w.])(-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?)(?![\w.])"
# What stands before a number that lets more pass when it grows, and when it shrinks.
_UPPER_LIMIT = r"(?:\s<=? ?|Less(?:Than\w*[( ]|\w*\(.*, )|(?:abs|rel|delta|tol) ?= ?)$"
_LOWER_LIMIT = r"(?:\s>=? ?|Greater(?:Than\w*[( ]|\w*\(.*, )|places ?= ?|toBeCloseTo\(.*, )$"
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
# Assertions are compared pair by pair up to this many a side.
_MAX_PAIRED = 30


def loosened(before: list[str], after: list[str]) -> tuple[str, str] | None:
    """An assertion of those that an edit removed, and the looser one among those that it added."""
    for old in before[:_MAX_PAIRED]:
        # With more assertions than before, one may only have been split.
        rules = _RELAXATIONS if len(after) <= len(before) and not compiled(_NEGATED).search(_code(old)) else ()
        relaxed = {compiled(pattern).sub(looser, old, count=1) for pattern, looser in rules} - {old}
        for new in after[:_MAX_PAIRED]:
            if new in relaxed or _widens_limit(old, new) or old == compiled(_LAST_CHOICE).sub("", new, count=1) != new:
                return old, new
    exact = [line for line in before if _is_exact(line)]
    looser = [line for line in after if compiled(_ALWAYS_TRUE).search(line)]
    if len(exact) > sum(map(_is_exact, after)):
        looser += [line for line in after if compiled(_LOOSE).search(_code(line))]
    return ((exact or before)[0], looser[0]) if before and looser else None


def are_merged(before: list[str], after: list[str]) -> bool:
    """Whether every name and value of the old assertions is still in the new ones."""
    return set(compiled(r"\w+").findall(" ".join(before))) <= set(compiled(r"\w+").findall(" ".join(after)))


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
    return was != now and bool(compiled(limit).search("".join(ours[: changed[0]])))


def _code(line: str) -> str:
    """The line without its strings and its comment."""
    bare = compiled(r"'[^']*'|\"[^\"]*\"| for \w+ in ").sub("''", line)
    return compiled(r"\s+(?:#|// ).*").sub("", bare)


def _is_exact(line: str) -> bool:
    code = _code(line)
    return bool(compiled(_EXACT).search(code)) and not compiled(_LOOSE).search(code)
