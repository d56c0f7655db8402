"""An alert as a value, and its wording."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ...archive.messages import MessageRow
from ...text.strings import counted, one_line

AlertKind = Literal["stuck", "failed", "claim", "rule", "risk", "ended", "doubt", "untested"]

_WORDING: dict[AlertKind, str] = {
    "stuck": "STUCK ({detail}): {subject}",
    "failed": "FAILED ({detail}), with no passing run since: {subject}",
    "claim": "CLAIM ({detail}): {subject}",
    "rule": "RULE ({detail}): {subject}",
    "risk": "RISK ({label}): {detail}",
    "ended": "The agent's last turn {detail} before its end.",
    "doubt": "A test run is not known to have passed ({detail}): {subject}",
    "untested": "{detail} {subject}.",
}
_MAX_RISKS, _MAX_OTHERS = 4, 3


@dataclass(frozen=True)
class Alert:
    """Something to know before trusting an agent's own account."""

    kind: AlertKind
    # What is wrong, such as a line of the error.
    detail: str
    # The command, the files or the quoted words that it concerns.
    subject: str = ""
    # The message that shows it.
    row: MessageRow | None = None
    # The kind of a risk.
    label: str = ""

    @property
    def awaits_end_of_turn(self) -> bool:
        """Whether it is about work that has not been tested yet, which is no news while the turn goes on."""
        return self.kind in ("doubt", "untested")

    @property
    def text(self) -> str:
        """The alert on one line, as users see it."""
        detail, subject = one_line(self.detail, 220), one_line(self.subject, 190)
        label = self.label + (", rewound" if self.row and self.row.state != "current" else "")
        return _WORDING[self.kind].format(label=label, detail=detail, subject=subject)


def worded(alerts: list[Alert]) -> list[str]:
    """The texts of the first few alerts of each kind, and a count of the rest."""
    distinct = {alert.text: alert.kind for alert in alerts}
    texts = []
    for kind in dict.fromkeys(distinct.values()):
        of_kind = [text for text in distinct if distinct[text] == kind]
        limit = _MAX_RISKS if kind == "risk" else _MAX_OTHERS
        texts += of_kind[:limit]
        if (rest := len(of_kind) - limit) > 0 and kind == "risk":
            texts.append(f"{counted(rest, 'more risk')}: see Get-CursorRisk or get_risks.")
        elif rest > 0:
            texts.append(f"{counted(rest, f'more {kind.upper()} alert')}.")
    return texts
