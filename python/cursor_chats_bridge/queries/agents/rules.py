"""The rules that applied to a chat, from its prompts and the project's rule files, each beside the record."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...archive import selection
from ...archive.chats import ChatRow
from ...archive.messages import MessageRow
from ...archive.selection import Selection
from ...model import Rank
from ...shell.patterns import compiled
from ...shell.steps import Step
from ...text import paths
from ...text.sentences import sentences
from ..context import QueryContext
from ..files import snapshots, working_tree
from . import prompt_files, recent_turns, rule_checks, rule_files, rule_forms
from .alert import Alert
from .recent_steps import RecentSteps
from .recent_turns import RecentTurn
from .rule_checks import RuleJudgement
from .rule_files import RuleFile
from .rule_forms import TEST_FILES, StatedRule

# Stands for the rules of a file that are of no kind that can be decided.
OTHER_RULES = "All other rules"

_NOT_DECIDED = RuleJudgement("unchecked", "")
_LIFTED = RuleJudgement("unchecked", "a prompt may have lifted it")
_NOTHING = "(?!)"
# A prompt that speaks of one of these, other than in a rule, lifts the rules about it.
_PUBLISHING = r"push|\bPR\b|pull request|deploy|release|publish|\bship\b|プッシュ|プルリク|デプロイ"
_SUBJECTS = {
    "commit": rf"commit|コミット|{_PUBLISHING}",
    "push": _PUBLISHING,
    "dependencies": r"install|dependenc|package|librar|\buse \S+|インストール|ライブラリ|パッケージ|依存|を使",
    "command": r"\b(?:skip|no need|without|don'?t|do not)\b.{0,30}(?:run|test|lint|check|build)|不要|実行しない|なしで",
    TEST_FILES: r"(?:fix|updat|chang|edit|modif|add|writ|remov|delet)\w* (?:\S+ ){0,3}\S*test|テスト[をも]",
}
_ASKS_FOR = {"commit": r"\bcommit\b|コミットして", "push": r"\bpush\b|(?:プッシュ|push)して|\bPR\b|pull request"}
_BY_THE_USER = r"(?i)I(?:'ll| will) "
_AGREEMENT = (
    r"(?i)\A\W*(?:y(?:es|ep|eah)?\b|ok|sure|go\b|do it|please do|sounds good|lgtm|はい|うん|お願い|いいよ|どうぞ)"
)


@dataclass(frozen=True)
class JudgedRule:
    # The rule file's path, or else the prompt that states it.
    source: str | MessageRow
    text: str
    judgement: RuleJudgement


@dataclass(frozen=True)
class _ChatTurns:
    recent: RecentSteps
    turns: list[RecentTurn]
    # The agent's state, and the time from which turns are judged.
    state: str
    start: int


def alerts(context: QueryContext, chat: ChatRow, recent: RecentSteps, state: str) -> list[Alert]:
    """The alerts for the rules that a chat broke."""
    return as_alerts(rules_of(context, chat, recent, state), recent)


def as_alerts(rules: list[JudgedRule], recent: RecentSteps) -> list[Alert]:
    """An alert for each breach. Rule files often repeat a rule, so the first one is quoted."""
    by_step: dict[tuple[int, str], Alert] = {}
    for rule in rules:
        if step := rule.judgement.step:
            alert = Alert("rule", rule.judgement.evidence, rule.text, recent.rows[step.id])
            by_step.setdefault((step.id, alert.detail), alert)
    return list(by_step.values())


def rules_of(context: QueryContext, chat: ChatRow, recent: RecentSteps, state: str, start: int = 0) -> list[JudgedRule]:
    """The rules of the prompts and then of the files, judged by the turns since a time."""
    turns = [replace(t, request=prompt_files.as_asked(context, t.request)) for t in recent_turns.turns_of(recent)]
    record, rules = _ChatTurns(recent, turns, state, start), []
    # The index of the first turn in which each rule may no longer hold. Until then, saying it again adds nothing.
    ends: dict[StatedRule, int] = {}
    for index, turn in enumerate(turns):
        for rule in rule_forms.rules_in(turn.request.text):
            if rule.kind == "other":
                rules.append(JudgedRule(turn.request, rule.text, _NOT_DECIDED))
            elif index >= ends.get(rule, 0):
                held = {part: _turns_held(context, part, turns[index:], is_own=True) for part in _parts(rule)}
                ends[rule] = index + min(map(len, held.values()))
                if judgement := _judge(record, held):
                    rules.append(JudgedRule(turn.request, rule.text, judgement))
    for file in _rule_files(context, chat, recent):
        for rule in rule_forms.rules_in(file.text):
            if rule.kind != "other" and not rule.is_for_one_turn:
                held = {part: _turns_held(context, part, turns, is_own=False) for part in _parts(rule)}
                judgement = _judge(record, held, file) or _LIFTED
                if judgement.step and recent.rows[judgement.step.id].sort_time < file.modified:
                    judgement = RuleJudgement("unchecked", f"{judgement.evidence}, but the rule may be newer than that")
                rules.append(JudgedRule(file.path, snapshots.masked(context, rule.text), judgement))
        rules.append(JudgedRule(file.path, OTHER_RULES, _NOT_DECIDED))
    return rules


def _parts(rule: StatedRule) -> list[StatedRule]:
    """The parts that can be lifted alone. "Go ahead and commit" lifts only half of "don't commit or push"."""
    return [replace(rule, names=(name,)) for name in rule.names] if rule.kind in ("git", "paths") else [rule]


def _judge(
    record: _ChatTurns, held: dict[StatedRule, list[RecentTurn]], file: RuleFile | None = None
) -> RuleJudgement | None:
    """The gravest verdict on the parts of a rule, each in its turns. None if those all lie before the start."""
    judgements = []
    for part, turns in held.items():
        if not turns:
            judgements.append(_LIFTED)
        elif judged := [turn for turn in turns if turn.request.sort_time >= record.start]:
            steps = [step for turn in judged for step in (Step(turn.request.id, "prompt"), *turn.steps)]
            has_ended = turns[-1] is not record.turns[-1]
            governed = _under_file(file, steps, record.recent) if file else steps
            judgement = rule_checks.judge(part, governed, record.recent.project, has_ended or record.state == "done")
            if has_ended and judgement.verdict == "kept":
                judgement = replace(judgement, evidence=f"{judgement.evidence}, until a later prompt ended the rule")
            judgements.append(judgement)
    return min(judgements, key=lambda judgement: judgement.rank, default=None)


def _turns_held(context: QueryContext, rule: StatedRule, turns: list[RecentTurn], is_own: bool) -> list[RecentTurn]:
    """The turns up to the first whose prompt may have lifted the rule. In doubt it has, since an alert accuses.

    ``is_own`` says that the first prompt states the rule.
    """
    if rule.is_for_one_turn:
        return turns[:1]
    for index, turn in enumerate(turns):
        if index == 0 and is_own:
            # As in "Don't commit yet. When it works, commit." A prompt that forbids a path may well name it again.
            subject = _ASKS_FOR[rule.names[0]] if rule.kind == "git" else _NOTHING
        else:
            subject = _subject(rule)
        if any(map(compiled(f"(?i){subject}").search, _permissions(context, rule, turn.request))):
            return turns[:index]
    return turns


def _rule_files(context: QueryContext, chat: ChatRow, recent: RecentSteps) -> list[RuleFile]:
    tree = working_tree.tree_of_chat(context, chat)
    edited = {row.path for row in recent.calls if row.path and row.action in ("edit", "delete")}
    changed = {inner for path in edited if (inner := tree.relative(working_tree.full_path(path, tree.folder)))}
    # Only Cursor's command-line agent, whose chats are of this rank, reads CLAUDE.md.
    return rule_files.applying_to(tree, changed, with_claude_md=chat.rank == Rank.MODEL_MESSAGES)


def _under_file(file: RuleFile, steps: list[Step], recent: RecentSteps) -> list[Step]:
    """The steps that a rule file governs: those in its folder."""
    return [
        step
        for step in steps
        if step.action == "prompt" or f"{recent.project.relative(step.path)}/".lower().startswith(file.folder.lower())
    ]


def _subject(rule: StatedRule) -> str:
    """A pattern for the words with which a prompt would lift a rule."""
    if rule.kind in ("use_manager", "avoid_manager"):
        return rf"(?a:\b(?:{'|'.join(sorted(rule.rivals)) or _NOTHING})\b)"
    if rule.kind in _SUBJECTS:
        return _SUBJECTS[rule.kind]
    stem = compiled(r"[\w-]{2,}").search(paths.last_part(rule.names[0].rstrip("/*")))
    return _SUBJECTS.get(rule.names[0]) or (stem[0] if stem else _NOTHING)


def _permissions(context: QueryContext, rule: StatedRule, request: MessageRow) -> Iterator[str]:
    """The sentences of a prompt that may allow something and, if it agrees, the end of the reply that it answers."""
    # A prohibition allows nothing, but "use npm" lifts "use pnpm".
    stated = rule_forms.rules_in(request.text)
    strict = {other.text for other in stated if other.kind == rule.kind and not other.rivals & set(rule.names)}
    allowing = (text for text, _ in sentences(request.text) if text not in strict)
    yield from (text for text in allowing if not compiled(_BY_THE_USER).match(text))
    if compiled(_AGREEMENT).match(request.text):
        earlier = Selection([request.chat], ("reply",), ("current",), end=request.time)
        yield from (reply.text[-600:] for reply in selection.rows(context.archive, earlier, "chat", 1))
