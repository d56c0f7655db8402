"""What every exported page begins with: a policy that forbids scripts and requests, and the style sheet."""

from __future__ import annotations

import re
from functools import cache
from html import escape
from pathlib import Path

INDEX_NAME = "index.html"
END = "</body></html>\n"

_HEAD = """<!DOCTYPE html>
<html lang="{language}"><head><meta charset="utf-8">
{meta}
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style></head><body>
"""
_KANA = re.compile("[\u3041-\u30ff]")


def start(title: str, meta: str, sample: str, style_sheet: str) -> str:
    """A page up to its body. Japanese in the sample of its text selects Japanese forms of kanji, not Chinese ones."""
    style = _style("base.css") + _style(style_sheet)
    return _HEAD.format(language="ja" if _KANA.search(sample) else "en", meta=meta, title=escape(title), style=style)


@cache
def _style(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
