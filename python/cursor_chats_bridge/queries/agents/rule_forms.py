"""The forms of words that state a rule, in English and Japanese.

A rule has a kind only if its whole clause fits a form. Any further word may be a condition, so it stays unchecked.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from ...shell.patterns import compiled
from ...text.sentences import Sentence, sentences

RuleKind = Literal["use_manager", "avoid_manager", "paths", "dependencies", "git", "command", "other"]
# In place of a path.
TEST_FILES, ANY_CODE = "<tests>", "<code>"
MANAGER_FAMILIES = ({"npm", "pnpm", "yarn", "bun"}, {"pip", "uv", "poetry", "pipenv"})

_LONGEST_RULE = 300
_OPENING = r"(?:(?:please|and|but|also|so|just|ok|important|note|rules?|constraints?|critical)[,:]? )*"
_NOT = r"(?:do not|don'?t|never|(?:you )?(?:must|should) (?:not|never))(?: ever)?"
_ALWAYS = r"(?:(?:always|only|(?:you )?must|make sure (?:to|you)|be sure to|remember to) )*"
_CLOSING = (
    r"(?: (?:yet|for now|please|at all|yourself|automatically|in this (?:project|repo\w*)))*"
    r"(?: (?:unless|until|without) (?:I|the user|explicit\w*|ask\w*|being|my|told|permission|approval)\b[^,]*)?"
    r"(?:, (?!.*\b(?:if|when|unless|except|but|only|other|apart|for|in|n?or)\b).*)?"
)
_JA_ADVERBS = r"(?:まだ|今は|絶対に?|必ず|勝手に|なお|ただし|、| )*"
_JA_NOT = r"(?:ないで(?:ください|下さい|ね|ほしい)?|ない(?:こと)?|禁止(?:です)?)"
_JA_DO = r"(?:して(?:ください|下さい)?|する(?:こと)?)"

_MANAGER = r"`?(?:npm|pnpm|yarn|bun|pip|uv|poetry|pipenv)\b`?"
_MANAGERS = rf"(?a:{_MANAGER}(?:(?:,? or |,? and |, |/|や|、)(?:{_MANAGER}|npx))*)"
_FOR_PACKAGES = r"(?: (?:for|as|to)(?: (?:the|all|install\w*|manag\w+|python|packages?|dependenc\w+|everything))+)?"
_PATH = r"(?a:`[^`\s]+`|@?[\w*.-]*(?:[/\\][\w*./\\-]*|\.[a-z]\w*))"
_PLACE = rf"(?:(?:the|any|anything|files?|in|under|inside) )*(?:{_PATH}|\w+(?= folder| directory))"
_PLACE += r"(?: (?:file|folder|directory))?"
_TOUCH = r"(?:touch|edit|modify|change|write to)(?: or (?:touch|edit|modify|change|delete))?"
_BY_HAND = r" (?:directly|manually|by hand)"
_GIT = r"(?:git )?(?:commit|push|コミット|プッシュ)"
# Without backticks, only a kind of check or a known program's command is one. "Run the app" names no command.
_BARE_COMMAND = (
    r"テスト|tests?|test suite|lint(?:er)?|build|type ?check|pytest|ruff|mypy|tsc|eslint"
    r"|(?a:(?:npm|pnpm|yarn|bun|make|cargo|go|dotnet|uv|poetry)(?: [\w:./-]+){1,3}?)"
)
_COMMAND = rf"(?:`(?P<quoted>[^`]+)`|(?P<bare>{_BARE_COMMAND}))"
_MOMENT = (
    r"(?:before (?:you |every |each |any )?(?P<moment>commit|push|finish|complet|you're done|are done)\w*"
    r"|after (?:making |every |each |any |your )*(?:code )?(?:change|edit)s?|when (?:you're|you are) done)"
    r"(?: (?:a|the|your|any) \w+| changes| code)?"
)

# The first that fits counts.
_FORMS: dict[RuleKind, tuple[str, ...]] = {
    "use_manager": (
        rf"(?:(?:we )?{_ALWAYS}use|this (?:project|repo\w*) uses|package manager:) (?P<names>{_MANAGERS})"
        rf"(?: only)?{_FOR_PACKAGES}"
        rf"(?:,? \(?(?:instead of|rather than|and not|not|never) {_MANAGERS}\)?)?{_FOR_PACKAGES}",
        rf"(?:パッケージ\w{{0,6}}は|{_MANAGERS} ?(?:ではなく|じゃなくて?))?{_JA_ADVERBS}(?P<names>{_MANAGERS}) ?を"
        rf"(?:使って(?:ください|下さい)?|使う(?:こと)?|使用{_JA_DO})",
    ),
    "avoid_manager": (
        rf"{_NOT} use (?P<names>{_MANAGERS}){_FOR_PACKAGES}",
        rf"(?P<names>{_MANAGERS}) ?[はを]{_JA_ADVERBS}(?:使わ|使用し?)?{_JA_NOT}",
    ),
    "git": (
        rf"(?:{_NOT}|no) (?P<names>{_GIT}(?:(?: or | and |/){_GIT})?)s?"
        r"(?: (?:anything|(?:it|this) yet|(?:\w+ )?changes))?",
        rf"(?P<names>(?:{_GIT} ?[やとも・/はを]? ?){{1,2}}){_JA_ADVERBS}し?{_JA_NOT}",
    ),
    "dependencies": (
        rf"(?:{_NOT} (?:add|install|introduce)(?: any)?(?: new)?|no new|without adding(?: any)?(?: new)?)"
        r"(?: (?:external|third-party|npm))? (?:dependencies|deps|packages|libraries)",
        r"(?:新しい|新規の?)?(?:依存(?:関係)?|ライブラリ|パッケージ)[はをの]"
        rf"{_JA_ADVERBS}(?:追加し?|増やさ|入れ){_JA_NOT}",
    ),
    "paths": (
        rf"{_NOT} {_TOUCH} (?P<tests>(?:the |any |existing )*(?:tests|test files))",
        rf"{_NOT} (?:{_TOUCH}|write)(?: any| the)? (?P<code>code|files)(?: or run \w+(?: commands)?)?",
        rf"{_NOT} {_TOUCH} (?P<paths>{_PLACE}(?:(?:,? or |,? and |, ){_PLACE}){{0,8}})(?:{_BY_HAND})?",
        rf"leave (?P<paths>{_PLACE}) (?:alone|untouched|unchanged)",
        rf"(?:(?P<tests>テスト(?:コード)?)|(?P<code>コード)|(?P<paths>{_PATH}(?: ?[とや、] ?{_PATH}){{0,8}})) ?"
        rf"(?:フォルダ|ディレクトリ|ファイル|以下|配下)*(?:には|[はをに]){_JA_ADVERBS}"
        rf"(?:触ら|触れ|いじら|書か|(?:変更|編集|修正)し?){_JA_NOT}",
    ),
    "command": (
        rf"{_ALWAYS}run (?:the |all )*{_COMMAND} {_MOMENT}",
        rf"{_MOMENT},? {_ALWAYS}run (?:the |all )*{_COMMAND}",
        rf"(?P<moment>コミット|プッシュ|完了|終了|終わる)(?:する|の)?前には?{_JA_ADVERBS}"
        rf"{_COMMAND} ?を{_JA_ADVERBS}実行{_JA_DO}",
    ),
}
# What makes any other sentence a rule.
_RULE_WORDS = rf"(?i)^{_OPENING}(?:{_NOT}|always|you must|only use|avoid) (?!know|worry|forget)|ないで(?!す)|禁止|必ず"
_CLAUSE_END = (
    r"(?i)(?:,? (?:but|and|then)|,| -|[—–]) ?(?=do not|don'?t|never (?!\w+ed\b)|always |run |use |just |I'll)"
    r"| (?=without adding)|(?<=して)、"
)
# In a heading or an earlier clause, one of these limits what follows. The second makes a list one of bad examples.
_CONDITION = r"(?i)\b(?:if|when|while|unless|except|in case)\b|^(?:for|in|on) |場合|なら|とき"
_BAD_EXAMPLES = r"(?i)\b(?:never|not|don'?ts?|avoid|bad|wrong|forbidden)\b|禁止"
# One of these is in every sentence that fits a form. Most sentences have none, and need not be read further.
_HINT = r"(?i)\b(?:not|don.?t|never|always|must|no|avoid|uses?|manager|run|leave|without)\b|ない|禁止|必ず|使|実行"
# A sentence that begins so takes back a part of the one before it.
_EXCEPTION = r"(?i)(?:the |only |one )*(?:except|unless|other than)|例外|ただし(?!.*ない)"
_ALLOWS_MANAGER = r"(?<!not )(?<!n't )(?<!never )(?:uses? |back to |(?=[a-z]+ ?を使[っう用]))`?([a-z]+)"
# What follows such a sentence is text to work on.
_QUOTES_THE_REST = r"(?i)(?:please )?(?:translate|(?:add|append|put)\b.* (?:in|to) .*(?:readme|\.mdc?\b|rules|docs)).*:"
# Beside one of these, "don't change the code" means only what the code does.
_ASKS_AROUND_CODE = (
    r"(?i)\b(?:add|write|update) (?:\w+ ){0,2}(?:tests?|comments|docstrings|type \w+)\b|コメント|テストを"
)


@dataclass(frozen=True)
class StatedRule:
    kind: RuleKind
    text: str
    # The package managers, the paths or the git subcommands that it names, or the one command.
    names: tuple[str, ...] = ()
    # For a command, what it must come before: commit, push or finish.
    moment: str = ""

    @property
    def rivals(self) -> set[str]:
        """For a rule about package managers, those that it forbids."""
        if self.kind == "avoid_manager":
            return set(self.names)
        return {name for family in MANAGER_FAMILIES if family.intersection(self.names) for name in family} - {
            *self.names
        }

    @property
    def is_about_hand_edits(self) -> bool:
        """Whether it leaves its paths to programs, as a rule about generated files does."""
        return bool(compiled(f"(?i){_BY_HAND}").search(self.text))

    @property
    def is_about_installing(self) -> bool:
        """Whether it names a package manager for dependencies, and says nothing of running scripts."""
        return bool(compiled(r"(?i)install|dependenc").search(self.text))

    @property
    def is_for_one_turn(self) -> bool:
        """Whether it only holds edits back for the moment, as "don't write code yet" does."""
        is_temporary = ANY_CODE in self.names or compiled(r"(?i)\b(?:yet|for now)\b|まだ|今は").search(self.text)
        return self.kind == "paths" and bool(is_temporary)


@lru_cache(maxsize=512)
def rules_in(text: str) -> tuple[StatedRule, ...]:
    """The rules of a prompt or a rule file, in order."""
    rules: list[StatedRule] = []
    # The package managers that the text allows somewhere.
    allowed: set[str] = set()
    for (sentence, heading), following in pairwise([*sentences(text), Sentence("", "")]):
        if len(sentence) > _LONGEST_RULE:
            continue
        if compiled(_QUOTES_THE_REST).fullmatch(sentence):
            break
        allowed.update(compiled(_ALLOWS_MANAGER).findall(sentence.lower()))
        stated = _rules_of_sentence(sentence, heading) if compiled(_HINT).search(sentence) else []
        has_exception = stated and compiled(_EXCEPTION).match(following.text)
        rules += [StatedRule("other", sentence)] if has_exception else stated

    def is_in_doubt(rule: StatedRule) -> bool:
        # A text that asks for both npm and yarn means each for a part of the project.
        if rule.kind == "use_manager":
            return bool(rule.rivals & allowed)
        return ANY_CODE in rule.names and bool(compiled(_ASKS_AROUND_CODE).search(text))

    return tuple(StatedRule("other", rule.text) if is_in_doubt(rule) else rule for rule in dict.fromkeys(rules))


def _rules_of_sentence(sentence: str, heading: str) -> list[StatedRule]:
    whole = sentence.rstrip(".!;。 ")
    rules, clauses = list[StatedRule](), compiled(_CLAUSE_END).split(whole)
    # "Before committing, run the tests" is one clause, though it has a comma.
    for index, clause in enumerate([whole] if whole.lower().startswith(("before", "after")) else clauses):
        if not any(map(compiled(_CONDITION).search, [heading, *clauses[:index]])):
            rules += _fitting(clause, sentence)
    if compiled(_BAD_EXAMPLES).search(heading):
        rules = [rule for rule in rules if rule.kind not in ("use_manager", "command")]
    is_rule = any(map(compiled(_RULE_WORDS).search, clauses)) and not sentence.endswith("?")
    return rules or ([StatedRule("other", sentence)] if is_rule else [])


def _fitting(clause: str, sentence: str) -> Iterator[StatedRule]:
    """The rule of the first form that the whole clause fits, if one does."""
    for kind, form in ((kind, form) for kind, forms in _FORMS.items() for form in forms):
        if match := compiled(rf"(?i){_OPENING}{_JA_ADVERBS}(?:{form}){_CLOSING}").fullmatch(clause):
            parts = {name: value for name, value in match.groupdict().items() if value}
            yield StatedRule(kind, sentence, _names(kind, parts), _moment(parts) if kind == "command" else "")
            return


def _names(kind: RuleKind, parts: dict[str, str]) -> tuple[str, ...]:
    if kind == "command":
        return (parts.get("quoted") or parts["bare"],)
    if "tests" in parts or "code" in parts:
        return (TEST_FILES if "tests" in parts else ANY_CODE,)
    if "paths" in parts:
        written = compiled(rf"(?i){_PATH}|\w+(?= (?:folder|directory))").findall(parts["paths"])
        return tuple(path.strip("`@").replace("\\", "/") for path in written)
    names = _in_english(parts.get("names", ""))
    return tuple(compiled(r"npm|pnpm|yarn|bun|pipenv|pip|uv|poetry|commit|push").findall(names))


def _moment(parts: dict[str, str]) -> str:
    moment = _in_english(parts.get("moment", ""))
    return moment if moment in ("commit", "push") else "finish"


def _in_english(words: str) -> str:
    return words.lower().replace("コミット", "commit").replace("プッシュ", "push")
