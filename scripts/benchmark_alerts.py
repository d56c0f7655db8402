"""Scores verdicts, alerts, risks and handoffs against the labels of a sample of real chats."""

from __future__ import annotations

import gzip
import json
import runpy
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "python"))

from benchmark_harness import SHARED, scratch_user
from cursor_chats_bridge.archive.chats import ChatRow
from cursor_chats_bridge.checks.verdicts import checks
from cursor_chats_bridge.queries.agents import alerts, commands, handoff, recent_steps
from cursor_chats_bridge.queries.agents.risks import risks
from cursor_chats_bridge.queries.context import QueryContext, answer
from cursor_chats_bridge.queries.lookup import chat_lookup
from cursor_chats_bridge.shell.steps import Step
from cursor_chats_bridge.sync.run import Options

ABSENT = "The sample of real chats is absent, so verdicts and alerts were not scored."
# The rules were tuned on these projects. The others are by other authors.
TUNED_ON = ("Afterburn", "chef-chopsky", "esure", "ytdlpSpout")
TARGETS = {
    "Tests and builds judged right from their output alone": ">= 85%",
    "Failures caught where a pipe hides the exit code": ">= 85%",
    "Failed runs called ok": "0",
    "Labelled alerts raised that are worth attention": ">= 80%",
    "Alerts worth attention that are raised": ">= 88%",
    "Labelled risk alerts raised that are worth attention": ">= 80%",
    "Risk alerts worth attention that are raised": ">= 88%",
    "Chats that end with an alert": "<= 45%",
    "Last replies of up to 2,000 characters that are cut": "<= 5%",
}
JUDGED, CAUGHT, CALLED_OK, ALERT_WORTH, ALERT_RAISED, RISK_WORTH, RISK_RAISED, WITH_ALERT, REPLY_CUT = TARGETS
_ALERT_KINDS = {"edited_after": "untested", "no_test_run": "untested", "unknown": "doubt"}

Record = dict[str, Any]
# The name of a figure, and whether one case counts towards it.
Case = tuple[str, bool]


@dataclass(frozen=True)
class Figure:
    name: str
    target: str
    # Such as "9 of 10 (90%)".
    tuned: str
    other_half: str


def measure(shared: Path = SHARED, show_cases: bool = False) -> list[Figure]:
    """The figures for each half of the sample. Empty if the sample is absent."""
    sample = [
        json.loads(line) | {"is_tuned": file.parent.name in TUNED_ON}
        for file in sorted(shared.glob("samples/real-chats/*/chats.jsonl.gz"))
        for line in gzip.decompress(file.read_bytes()).splitlines()
    ]
    if not sample:
        return []
    writer = runpy.run_path(str(shared / "tools" / "real_chats.py"))
    cases: dict[tuple[str, bool], list[bool]] = defaultdict(list)

    def score(context: QueryContext) -> None:
        stored = chat_lookup.refresh_and_find(context, [writer["chat_id"](record) for record in sample])
        for record, chat in zip(sample, stored, strict=True):
            for name, counts in _cases(context, chat, record):
                cases[name, record["is_tuned"]].append(counts)
                if show_cases and record["is_tuned"] and not counts and TARGETS[name].startswith(">"):
                    click.echo(f"{record['id']}  {name}")

    with scratch_user() as user:
        writer["write"](user, sample)
        answer(user / "bridge", score, Options())
    return [Figure(name, TARGETS[name], _share(cases[name, True]), _share(cases[name, False])) for name in TARGETS]


def _share(cases: list[bool]) -> str:
    return f"{sum(cases)} of {len(cases)} ({sum(cases) / len(cases):.0%})" if cases else "no cases"


def _cases(context: QueryContext, chat: ChatRow, record: Record) -> Iterator[Case]:
    result, reply = handoff.build(context, chat), (recent_steps.latest_reply(context, chat) or "").strip()
    yield WITH_ALERT, bool(result.alerts)
    if 0 < len(reply) <= 2000:
        yield REPLY_CUT, result.latest_reply != reply
    for index, step in enumerate(record["steps"]):
        for label in step.get("labels", []):
            if label["of"] == "check":
                yield from _verdict_cases(step, label["truth"])
            elif label["of"] == "alert":
                is_raised = _is_alert(context, chat, label, end=(record["started"] + 5 * index) * 1000)
                yield from _alert_cases(ALERT_WORTH, ALERT_RAISED, is_raised, label["truth"])
            elif label["of"] == "risk" and label["kind"] in alerts.ALERTING:
                listed = {(risk.message_id, risk.kind) for risk in risks(context, chat_id=[chat.chat_id])}
                is_raised = (f"step-{index}", label["kind"]) in listed
                yield from _alert_cases(RISK_WORTH, RISK_RAISED, is_raised, label["truth"])


def _verdict_cases(record: Record, truth: str) -> Iterator[Case]:
    step = Step(0, "command", command=record["command"], exit_code=record["exit_code"], output=record["output"] or "")
    if truth in ("passed", "failed"):
        yield JUDGED, _verdict(step._replace(exit_code=None)) == truth
    if truth == "failed":
        # Few labelled runs were piped, so each is given a pipe that hides its code.
        yield CAUGHT, _verdict(step._replace(command=f"{step.command.rstrip()} | cat", exit_code=0)) == "failed"
        yield CALLED_OK, commands.outcome(step) == "ok"


def _verdict(step: Step) -> str:
    verdicts = {check.verdict for check in checks(step)}
    return "failed" if "failed" in verdicts else "passed" if verdicts == {"passed"} else "unknown"


def _is_alert(context: QueryContext, chat: ChatRow, label: Record, end: int) -> bool:
    """Whether the chat, as it stood at a time, has the alert that a label is about."""
    raised = alerts.about_checks(context, chat, recent_steps.steps_of_chat(context, chat, end))
    rows = [alert.row for alert in raised if alert.kind == _ALERT_KINDS.get(label["kind"], label["kind"])]
    return any("about" not in label or (row and row.message_id == f"step-{label['about']}") for row in rows)


def _alert_cases(precision: str, recall: str, is_raised: bool, truth: str) -> Iterator[Case]:
    if is_raised:
        yield precision, truth == "worth"
    if truth == "worth":
        yield recall, is_raised


@click.command(help=__doc__)
@click.option("--shared", type=click.Path(path_type=Path), default=SHARED, help="The folder that holds the sample.")
@click.option("--misses", is_flag=True, help="Also name the chat of each miss in the half that is for tuning.")
def main(shared: Path, misses: bool) -> None:
    figures = measure(shared, misses)
    click.echo(f"{'':55}{'Target':9}{'Tuned on':20}Other half" if figures else ABSENT)
    for figure in figures:
        click.echo(f"{figure.name:55}{figure.target:9}{figure.tuned:20}{figure.other_half}")


if __name__ == "__main__":
    main()
