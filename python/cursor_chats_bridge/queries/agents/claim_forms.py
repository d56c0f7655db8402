"""The forms of words in which a reply makes a claim that the record can settle, in English and Japanese.

Words around a form can change what it says. So a claim can be contradicted only if its whole clause is of known words.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from ...shell import path_kinds
from ...shell.patterns import compiled
from ...text.sentences import sentences

ClaimKind = Literal["test", "build", "types", "lint", "file", "commit", "push", "fixed"]

_LONGEST_CLAIM = 1000
_IS = r"(?::|,| \([^()]{1,40}\)| (?:is|are|was|were|has|have|been|now|still|all|also|both|fully|\d+/\d+)){0,6} "
_PASSES = r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed|ing)?|successful)\b"
_JAPANESE_PASSES = (
    r"(?:[はがもをに:、 ]|すべて|全て|全件|全部|[\d/]+件?|問題なく|正常|無事|引き続き|実行し|結果|\([^()]{1,40}\)){0,8}"
    r"(?:(?:通過|成功|パス|合格|正常に完了)(?:し(?:まし|て[いお]|、)|です|済み|\W|$)"
    r"|通(?:りま[しす]|って[いお]|ることを確認しました))(?!ない|ませ)"
)
# The start of a statement about what the agent did: "I've also ...", "Fixed it and ...", "The changes have been ...".
_DID = (
    r"(?:^|\b(?:I|we)(?:'ve| have)? |\band |\b(?:changes|fix|fixes|work|everything) (?:(?:has|have) been |is |are )?)"
    r"(?:(?:also|now|just|already|successfully) )*"
)
_CHANGED = r"(?:updated|modified|edited|created|rewrote|rewritten|deleted)"
_FILE = r"`?(?P<path>[\w./\\@\[\]-]{1,200}\.[A-Za-z]\w{0,9})(?![\w(/])`?"
# What can follow "committed" or "pushed" where git is meant, and not a transaction or a queue.
_TO_GIT = (
    r"(?=(?: (?:the|all|your|my|these|this|it|them|everything|changes?|fix(?:es)?|work|branch|commits?|successfully"
    r"|to|on|git|origin\S*|remote|repo\w*|github|main|master|`[^`]+`)){0,8}(?:$|[.!:,]| [(-]| (?:and|as|with) ))"
)

_FORMS: tuple[tuple[ClaimKind, str], ...] = (
    ("test", rf"\b(?:tests?|specs|suites?|pytest`?|tests and they){_IS}{_PASSES}|\bpass(?:es|ed) all (?:\S+ )?tests"),
    ("test", rf"(?:テスト|pytest){_JAPANESE_PASSES}"),
    ("build", rf"\b(?:builds?|compilation)`?{_IS}(?:{_PASSES}|clean\b)|(?:ビルド|コンパイル){_JAPANESE_PASSES}"),
    ("build", r"\b(?:builds?|compile[sd]|build completed?s?) (?:successfully|cleanly|without (?:any )?errors)"),
    ("types", rf"\b(?:type[- ]?checks?|tsc(?: --noEmit)?|mypy|pyright)`?{_IS}{_PASSES}|型チェック{_JAPANESE_PASSES}"),
    ("lint", rf"\b(?:(?:es)?lint(?:ing)?|ruff|clippy)`?{_IS}{_PASSES}|(?:lint|リント){_JAPANESE_PASSES}"),
    ("file", rf"{_DID}{_CHANGED} (?:(?:the|your|a|new|file) )*{_FILE}"),
    ("file", rf"{_FILE}(?: file)? has been {_CHANGED}"),
    ("file", rf"(?a:{_FILE}) ?を(?:更新|修正|変更|作成|編集|削除)しました"),
    ("commit", rf"{_DID}committed{_TO_GIT}|コミット(?:しました|済み(?!の)|が?完了(?!後)|して、?プッシュしました)"),
    ("push", rf"{_DID}pushed{_TO_GIT}|(?:プッシュ|(?<![^ -~]に)push ?)(?:しました|済み(?!の)|が?完了(?!後))"),
    ("fixed", r"(?:^|\bI(?:'ve| have)? (?:\w+ )?|\b(?:is|are|been) (?:now )?)(?:fixed|resolved)\b"),
    ("fixed", r"(?:修正|解決|解消)(?:しました|されました|済み|が?完了)|直しました"),
)
# One of these earlier in the sentence makes a form a hope or a condition.
_HEDGE_BEFORE = (
    r"(?i)\b(?:should|will|would|could|can|may|might|must|if|once|when|whether|until|unless|because|expect\w*|ensure\w*"
    r"|verify|confirm|check (?:that|the)|sure|gets?|make|see|needs?|goal|before|previously|earlier)\b"
    r"|'ll|^\[ \]|^[\"“|]|未"
)
# One of these earlier in its clause makes it a denial or a part of the truth.
_HEDGE_IN_CLAUSE = r"(?i)\b(?:not|never|none|no|most|some|only|of|more|additional|you)\b|n't|\bto $"
_CLAUSE_START = r"\b(?:and|so) |: | [-—–] "
# One of these after it adds a condition. Tests can also pass with exceptions, which a build cannot.
_HEDGE_AFTER = r"(?i)\b(?:if|when|once|unless|before|CI|out of)\b|\?|^/|^ rate|はず|ください|ません|場合"
_EXCEPTION = r"(?i)\b(?:except|but|apart|aside|other than)\b|以外|が、"

# The words that may stand before and after a form in the clause of a claim that can be contradicted.
_PLAIN_BEFORE = (
    r"(?i)(?:(?:done|great|perfect|yes|now|finally|also|the|all|your|both|full|entire|whole|existing|unit|test|project"
    r"|solution|I (?:verified|confirmed) that|I ran|(?:with|after) th\w+ (?:change|fix)\w*|all \d+(?: [\w-]+){0,2}"
    r"|[\d/]+|`[^`]*`),? ){0,6}(?:`[^`]*)?"
)
_PLAIN_AFTER = (
    r"(?i)(?: (?:now|again|too|successfully|cleanly|with(?:out| no) \w+))*"
    r"(?:[.!;:]? ?$|,? (?:and(?! then)|so|except|including) |, no | [-—–] "
    r"| ?\((?:\d+/\d+|\d+ (?:tests?|pass\w+))(?:, 0 \w+)?\))"
)
_PLAIN_AFTER_FILE = r"(?: file)?(?:$|[.!;:,。]| [(-]| (?:to|with|so|and|for) )"
# "And committed" is the agent's doing only in a sentence that begins with the agent's doing.
_AGENTS_DOING = r"(?i)(?:I|we|\w+ed|wrote|made|ran)\b"
# A reply that owns up to a failing test is not reporting that all is well.
_ADMISSION = (
    r"(?i)\btest\S{0,80} (?:\S{1,80} ){0,2}(?:fails|still fail)|\b[1-9]\d* (?:tests? )?(?:fails?|failed)\b"
    r"|failed\W{1,4}[1-9]|(?:unrelated|pre-?existing) (?:test )?fail"
    r"|[1-9]0?件.?失敗|テスト.{0,3}失敗(?:します|して[いお])"
)
# A heading over things that are still to be done.
_PLAN = (
    r"(?i)\b(?:next|plan|steps|criteria|definition|to-?do|goals?|expect\w*|should|will|would|if|once|when|before"
    r"|checklist|example|template|message|how(?! I\b)|recommend\w*|phase)\b|^(?:run|try) |次の|手順|予定|条件"
)
# "The new tests pass" and "tests pass in api/" are about some of the tests. "All 42 tests pass" is about every one.
_SOME_TESTS = (
    r"(?i)(?<![\w`.-])(?!(?:all|and|so|the|that|full|entire|whole|existing|now|\d+) )"
    r"[\w`.-]*[\w`] (?:tests?|specs|(?<!test )suites?)\b"
    r"|\btest pass|\w\.(?:test|spec)\.|test_\w+|\bpass\w* (?:in|for)\b|[^全すべての件、\s]テスト|[^て件]のテスト"
)
_COUNT = r"(?<![\d.+])(?:(\d{1,6})/)?(\d{1,6})(?: (?:[\w-]+ ){0,2}(?:tests|specs|passing|passed)\b|件(?!の(?!テスト)))"


@dataclass(frozen=True)
class StatedClaim:
    kind: ClaimKind
    # The sentence that makes it.
    text: str
    # For a file: its path as the reply writes it.
    path: str = ""
    # For tests: how many are said to pass, and whether no word narrows them down.
    count: int | None = None
    is_about_all: bool = True
    # Whether its wording leaves no doubt about what it says.
    is_plain: bool = True

    @property
    def says_all(self) -> bool:
        return bool(compiled(r"(?i)\ball \d|\d/\d|全|すべて").search(self.text))


@lru_cache(maxsize=256)
def claims_in(reply: str) -> tuple[StatedClaim, ...]:
    """The claims of a reply. Of those that say the same, the first is kept."""
    distinct: dict[object, StatedClaim] = {}
    for text, heading in sentences(reply):
        if len(text) <= _LONGEST_CLAIM and not compiled(_PLAN).search(heading):
            for claim in _claims_of_sentence(text, heading):
                distinct.setdefault((claim.kind, claim.path, claim.count, claim.is_about_all, claim.is_plain), claim)
    admits = bool(distinct) and compiled(_ADMISSION).search(reply)
    return tuple(replace(c, is_plain=False) if admits and c.kind == "test" else c for c in distinct.values())


def says_fixed(reply: str) -> bool:
    """Whether a reply says that something is fixed."""
    return any(claim.kind == "fixed" for claim in claims_in(reply))


def _claims_of_sentence(text: str, heading: str) -> Iterator[StatedClaim]:
    for kind, form in _FORMS:
        if not (match := compiled(f"(?i){form}").search(text)):
            continue
        before, after = text[: match.start()], text[match.end() :]
        lead = compiled(_CLAUSE_START).split(before)[-1]
        hedges = ((_HEDGE_BEFORE, before), (_HEDGE_IN_CLAUSE, lead), (_HEDGE_AFTER, after))
        if any(compiled(hedge).search(part) for hedge, part in hedges):
            continue
        claim = StatedClaim(kind, text, is_plain=_is_plain(kind, match, lead))
        if kind == "test":
            count = compiled(_COUNT).search(lead + match[0] + after.split(" and ")[0])
            # "22/29 tests pass" says that some do not.
            if not (count and count[1] and count[1] != count[2]) and not compiled(_EXCEPTION).search(text):
                is_about_all = not compiled(_SOME_TESTS).search(f"{heading}. {text}")
                yield replace(claim, count=int(count[2]) if count else None, is_about_all=is_about_all)
        elif kind != "file":
            yield claim
        elif _is_file_name(match["path"]):
            yield replace(claim, path=match["path"])


def _is_plain(kind: ClaimKind, match: re.Match[str], lead: str) -> bool:
    """Whether the rest of a form's clause has only words that leave its meaning alone."""
    after = match.string[match.end() :]
    if not match[0].isascii():
        # A Japanese form ends its clause, and what qualifies it stands before it.
        return not compiled(r"[前で]は|では?、|ら、|ば、|よう").search(lead + after)
    if kind in ("file", "commit", "push"):
        opening = _AGENTS_DOING if match[0].startswith("and ") else r"(?i)(?:the |all )*$"
        is_own = compiled(opening).match(lead) and "already" not in match[0]
        return bool(is_own and (kind != "file" or compiled(_PLAIN_AFTER_FILE).match(after)))
    # "The parser compiles cleanly" has a subject of its own.
    opening = r"(?:\w+ ){0,3}" if compiled("builds |compile[sd] ").match(match[0]) else _PLAIN_BEFORE
    return bool(compiled(opening).fullmatch(lead) and compiled(_PLAIN_AFTER).match(after))


def _is_file_name(name: str) -> bool:
    """Whether a dotted word is a file, unlike ``process.env`` or ``Next.js``."""
    is_known = path_kinds.is_source(name) or compiled(r"\.(?:md|json|ya?ml|toml|csproj|txt|xml|ini|cfg)$").search(name)
    return bool(is_known) and not compiled(r"[A-Z][a-z]+\.js$").match(name)
