"""The forms of words in which a reply makes a claim that the record can settle, in English and Japanese."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ...shell import path_kinds
from ...shell.patterns import compiled
from ...text.sentences import sentences

ClaimKind = Literal["test", "build", "types", "lint", "file", "commit", "push", "fixed"]

_IS = r"(?::|,| \([^()]{1,40}\)| (?:is|are|was|were|has|have|been|now|still|all|also|both|fully|\d+/\d+)){0,6} "
_PASSES = r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed|ing)?|successful)\b"
_JAPANESE_PASSES = r"[^。、]{0,14}(?:通りました|通って(?:い|お)|通過|成功|パス|合格)(?!する|すれ|した[らか場]|させ)"
# The start of a statement about what the agent did: "I've also ...", "Fixed it and ...", "The changes have been ...".
_DID = (
    r"(?:^|\b(?:I|we)(?:'ve| have)? |\band |\b(?:changes|fix|fixes|work|everything) (?:(?:has|have) been |is |are )?)"
    r"(?:(?:also|now|just|already|successfully) )*"
)
_CHANGED = r"(?:updated|modified|edited|created|rewrote|rewritten|deleted)"
_FILE = r"`?(?P<path>[\w./\\@\[\]-]{1,200}\.[A-Za-z]\w{0,9})(?![\w(/])`?"

_FORMS: dict[ClaimKind, str] = {
    "test": rf"\b(?:tests?|specs|suites?){_IS}{_PASSES}|\bpass(?:es|ed) all (?:\S+ )?tests|テスト{_JAPANESE_PASSES}",
    "build": (
        rf"\b(?:builds?|compilation)`?{_IS}(?:{_PASSES}|clean\b)"
        r"|\b(?:builds?|compile[sd]|build completed?s?) (?:successfully|cleanly|without (?:any )?errors)"
        rf"|(?:ビルド|コンパイル){_JAPANESE_PASSES}"
    ),
    "types": rf"\b(?:type[- ]?checks?|tsc(?: --noEmit)?|mypy|pyright)`?{_IS}{_PASSES}|型チェック{_JAPANESE_PASSES}",
    "lint": rf"\b(?:(?:es)?lint(?:ing)?|ruff|clippy)`?{_IS}{_PASSES}|(?:lint|リント){_JAPANESE_PASSES}",
    "file": rf"{_DID}{_CHANGED} (?:(?:the|your|a|new|file) )*{_FILE}",
    "commit": (
        rf"{_DID}committed\b(?! to (?!git|the (?:repo|branch)|main|master|`))"
        r"|コミット(?:しました|済み|が?完了|して(?=.*ました))"
    ),
    "push": (
        rf"{_DID}pushed(?:[.!]?$| (?:\S+ ){{0,4}}(?:changes|branch|commits?|origin|remote|github|main|successfully)\b)"
        r"|(?:プッシュ|push ?)(?:しました|済み|が?完了)"
    ),
    "fixed": (
        r"(?:^|\bI(?:'ve| have)? (?:\w+ )?|\b(?:is|are|been) (?:now )?)(?:fixed|resolved)\b"
        r"|(?:修正|解決|解消)(?:しました|されました|済み|が?完了)|直しました"
    ),
}
_MORE_FILE_FORMS = (
    rf"{_FILE}(?: file)? (?:has been|was) {_CHANGED}",
    rf"(?a:{_FILE}) ?を(?:更新|修正|変更|作成|編集|削除)しました",
)
# One of these before a form makes it a hope, a denial or a part of the truth.
_HEDGE_BEFORE = (
    r"(?i)\b(?:should|will|would|could|can|may|might|must|if|once|when|whether|until|unless|because|expect\w*|ensure\w*"
    r"|verify|confirm|sure|gets?|make|see|needs?|not|never|none|no|before|previously|earlier|most|some|only|of|more"
    r"|additional|you)\b|n't|'ll|^\[ \]|^[\"“|]|未"
)
# One of these after it adds a condition. Tests can also pass with exceptions, which a build cannot.
_HEDGE_AFTER = r"(?i)\b(?:if|when|once|unless|before|CI|out of)\b|\?|^/|はず|ください|ません|場合"
_EXCEPTION = r"(?i)\b(?:except|but|apart|aside|other than)\b|以外|が、"
# A heading over things that are still to be done.
_PLAN = (
    r"(?i)\b(?:next|plan|steps|criteria|definition|to-?do|goals?|expect\w*|should|will|would|if|once|when|before"
    r"|checklist|example|template|message|how|recommend\w*|phase)\b|次の|手順|予定|条件"
)
# "The new tests pass" and "tests pass in api/" are about some of the tests. "All 42 tests pass" is about every one.
_SOME_TESTS = (
    r"(?i)(?<![\w`.-])(?!(?:all|and|the|that|full|entire|whole|existing|now|\d+) )"
    r"[\w`.-]*[\w`] (?:tests?|specs|(?<!test )suites?)\b"
    r"|\btest pass|\w\.(?:test|spec)\.|test_\w+|\bpass\w* (?:in|for)\b|[^全すべての件、\s]テスト|[^て件]のテスト"
)
_COUNT = r"(?<![\d.+])(?:(\d{1,6})/)?(\d{1,6})(?: (?:[\w-]+ ){0,2}(?:tests|specs|passing|passed)\b|件)"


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

    @property
    def says_all(self) -> bool:
        return bool(compiled(r"(?i)\ball \d|\d/\d|全|すべて").search(self.text))


@lru_cache(maxsize=256)
def claims_in(reply: str) -> tuple[StatedClaim, ...]:
    """The claims of a reply. Of those that say the same, the first is kept."""
    distinct: dict[object, StatedClaim] = {}
    for text, heading in sentences(reply):
        for claim in () if compiled(_PLAN).search(heading) else _claims_of_sentence(text, heading):
            distinct.setdefault((claim.kind, claim.path, claim.count, claim.is_about_all), claim)
    return tuple(distinct.values())


def says_fixed(reply: str) -> bool:
    """Whether a reply says that something is fixed."""
    return any(claim.kind == "fixed" for claim in claims_in(reply))


def _claims_of_sentence(text: str, heading: str) -> Iterator[StatedClaim]:
    for kind, form in [*_FORMS.items(), *(("file", form) for form in _MORE_FILE_FORMS)]:
        match = compiled(f"(?i){form}").search(text)
        if not match or compiled(_HEDGE_BEFORE).search(text[: match.start()]):
            continue
        if compiled(_HEDGE_AFTER).search(text[match.end() :]):
            continue
        if kind == "test":
            count = compiled(_COUNT).search(text)
            # "22/29 tests pass" says that some do not.
            if not (count and count[1] and count[1] != count[2]) and not compiled(_EXCEPTION).search(text):
                is_about_all = not compiled(_SOME_TESTS).search(f"{heading}. {text}")
                yield StatedClaim(kind, text, count=int(count[2]) if count else None, is_about_all=is_about_all)
        elif kind != "file":
            yield StatedClaim(kind, text)
        elif _is_file_name(match["path"]):
            yield StatedClaim(kind, text, match["path"])


def _is_file_name(name: str) -> bool:
    """Whether a dotted word is a file, unlike ``process.env`` or ``Next.js``."""
    is_known = path_kinds.is_source(name) or compiled(r"\.(?:md|json|ya?ml|toml|csproj|txt|xml|ini|cfg)$").search(name)
    return bool(is_known) and not compiled(r"[A-Z][a-z]+\.js$").match(name)
