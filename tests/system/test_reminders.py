"""The reminders of earlier chats, as the real Claude Code shows them to a stand-in for the model."""

import pytest

from support.claude_code import install, session

pytestmark = pytest.mark.needs_claude


def test_a_related_prompt_and_a_known_error_get_a_note_and_nothing_else_does(user, cursor, bridge):
    shop = user.resolve() / "shop"
    shop.mkdir()
    error = "KeyError: 'reduced_vat_rate'"
    (shop / "tax.log").write_text(error + "\n")
    cursor.chat("hooks", "Duplicate charges", str(shop))
    cursor.prompt("hooks", "Why is each Stripe webhook processed twice?")
    cursor.chat("rates", "Tax rates", str(shop))
    cursor.command("rates", "python tax.py", error, 1)
    cursor.edit("rates", str(shop / "tax.py"), "", "reduced_vat_rate = 7\n")
    cursor.command("rates", "python tax.py", "19%")
    bridge.sync()
    install(bridge, shop, "local", "notes")
    with session(shop, "--allowedTools", "Bash(cat:*)") as talk:
        assert "The Cursor chat" not in talk.say("Make the logo in the footer blue").shown
        for _ in range(2):
            talk.say('The "Stripe" webhook is processed twice\nagain')
            assert talk.shown.count('The Cursor chat "Duplicate charges" ("hooks") of') == 1
        talk.say("Go on", ("Bash", {"command": "cat tax.log missing.log"}))
        assert talk.shown.count("got past this error") == 1
