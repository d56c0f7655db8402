"""Measures the real workers on a sample of real chats, repeated to the size of a heavy user's history."""

from __future__ import annotations

import runpy
import sys
from functools import partial
from statistics import quantiles

import click

from benchmark_harness import SHARED, Report, scratch_user, seconds, serving

_DAY = 86_400


@click.command(help=__doc__)
@click.option("--copies", default=16, show_default=True, help="How many times each chat is written.")
def main(copies: int) -> None:
    tool = SHARED / "tools" / "real_chats.py"
    if not tool.exists() or sys.platform != "linux":
        click.echo("The sample of real chats is absent, or this is not Linux, so it was not measured.")
        return
    writer = runpy.run_path(str(tool))
    repeated = (
        chat | {"id": f"{chat['id']} {copy}", "started": chat["started"] - copy * _DAY}
        for copy in range(copies)
        for chat in writer["chats"]()
    )
    chat_ids = [writer["chat_id"]({"id": f"{chat['id']} 0"}) for chat in writer["chats"]()]
    with scratch_user() as user:
        writer["write"](user, repeated)
        database = next(user.rglob("state.vscdb"))
        click.echo(f"\n{len(chat_ids):,} real chats, {copies} times each: {database.stat().st_size / 1e9:.2f} GB")
        report = Report(user, database)
        report.first_import(repeats=1)
        with serving() as server:
            risks = partial(seconds, partial(server.call, "get_risks", workspace="*", since="2020-01-01"))
            report.time("get_risks over everything, the first time", None, risks, repeats=1)
            report.time("get_risks over everything, asked again", 0.3, risks)
            times = [seconds(partial(server.call, "get_handoff", composer_id=chat_id)) for chat_id in chat_ids]
            report.time("A handoff, 99th percentile", 0.05, lambda: quantiles(times, n=100)[-1], repeats=1)


if __name__ == "__main__":
    main()
