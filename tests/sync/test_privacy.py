"""Secrets and erased chats are in no byte of the home folder."""

from datetime import datetime, timezone

from cursor_chats_bridge.archive.journal import journal_file
from cursor_chats_bridge.masking import MASK
from simulator.profile import now
from support.invented import base, transcript, turn

# Invented, and assembled so that secret scanners leave this file alone.
BODY = "Zq7" + "x9Kd2" * 7
TOKEN = "ghp_" + BODY


def paste_everywhere(cursor):
    cursor.chat("c", f"title {TOKEN}", subtitle=TOKEN, todos=[{"id": "1", "content": TOKEN, "status": "pending"}])
    cursor.prompt("c", "x" * 40 + f" {TOKEN}")
    cursor.think("c", TOKEN)
    cursor.command("c", "x" * 180 + f" {TOKEN}", "x" * 7980 + f" {TOKEN} " + "y" * 20_000)
    cursor.edit("c", "a.env", "", f"KEY={TOKEN}")
    cursor.reply("c", f"got {TOKEN}")


def holds(bridge, text):
    return text.lower().encode() in bridge.stored_bytes().lower()


def test_pasted_token_is_in_no_byte_of_the_home_folder(cursor, bridge):
    bridge.sync()
    paste_everywhere(cursor)
    assert bridge.entries().texts[-1] == bridge.journaled()[-1] == f"got {MASK}"
    assert not holds(bridge, BODY[:8])


def test_masking_can_be_turned_off_and_on_again(cursor, bridge):
    bridge.ask("configure", redact=False)
    bridge.sync()
    paste_everywhere(cursor)
    cursor.chat("gone", TOKEN)
    cursor.reply("gone", f"got {TOKEN}")
    assert bridge.entries().texts[-1] == f"got {TOKEN}"
    cursor.delete("gone")
    bridge.ask("configure", redact=True)
    assert bridge.entries().texts[-1] == bridge.journaled()[-1] == f"got {MASK}"
    assert not holds(bridge, BODY[:8])


def test_erased_chat_leaves_no_byte_and_does_not_come_back(user, cursor, bridge, monkeypatch):
    monkeypatch.setattr(journal_file, "ROTATE_BYTES", 600)
    bridge.sync()
    for chat_id in ("doomed", "kept"):
        cursor.chat(chat_id, f"{chat_id}'s title", "c:/src/shop", subtitle=f"{chat_id}'s subtitle")
    for number in range(6):
        for chat_id in ("doomed", "kept"):
            cursor.prompt(chat_id, f"{chat_id}'s text {number} " + "filler " * 3000)
            bridge.sync()
    transcript(user, "doomed", turn("doomed's text", "doomed's reply"))
    bridge.ask("erase", chat_id=bridge.ask("erasable", chat_id=["doom"]).of("chat_id"))
    assert not holds(bridge, "doomed's")
    bridge.sync(full=True)
    assert bridge.chats().of("chat_id") == ["kept"] and len(bridge.journaled()) == 6
    assert not holds(bridge, "doomed's")
    cursor.prompt("doomed", "written afterwards", now() + 1000)
    assert bridge.messages("doomed").texts == ["written afterwards"]


def test_erased_chats_are_not_taken_for_unreadable_ones(cursor, bridge):
    cursor.chat("c")
    cursor.reply("c", "erase me")
    bridge.sync()
    bridge.ask("erase", chat_id=["c"])
    bridge.sync(full=True)
    warnings = bridge.entries().warnings
    assert list(warnings) == ["NothingFound"] and "could not be read" not in warnings["NothingFound"]


def test_erasing_names_a_fork_and_lets_a_resent_prompt_in(cursor, bridge):
    cursor.chat("c", at=now() - 9000)
    prompt = cursor.prompt("c", "erase me", now() - 9000)
    cursor.fork("c", "fork")
    assert "in fork." in bridge.ask("erasable", chat_id=["c"]).warnings["ForkKeepsCopy"]
    bridge.ask("erase", chat_id=["c"])
    cursor.rewrite("c", prompt, text="clean", createdAt=now())
    cursor.amend("c", lastUpdatedAt=now())
    assert bridge.messages("c").texts == ["clean"]


def test_erased_transcript_goes_on_within_the_minute_and_its_last_reply_stays_out(user, bridge):
    transcript(user, "s", turn("old", "the salaries are"))
    bridge.sync()
    bridge.ask("erase", chat_id=["s"])
    stamp = f"<timestamp>{datetime.now(timezone.utc):%A, %b %d, %Y, %I:%M %p} (UTC+0)</timestamp>"
    transcript(user, "s", turn("old", "the salaries are 1, 2") + turn(f"{stamp}<user_query>new</user_query>", "yes"))
    assert bridge.messages("s").texts == ["new", "yes"]


def test_erasing_by_workspace_takes_no_near_match(cursor, bridge):
    base(cursor)
    assert bridge.ask("erasable", workspace=["sho"]) == bridge.ask("erasable", before="2026-05-01") == []
    assert bridge.ask("erasable", workspace=["shop"], before="2026-07-01").of("chat_id") == ["c1"]
