"""A secret is masked wherever its chat shows it, and a secrets file however a command touches it."""

import re

import pytest

from cursor_chats_bridge.masking import MASK, KnownSecrets, Masker
from simulator import Turn

KEY = "4be1" + "c07d9f3a" * 3 + "-1c2d"
PASSWORD = "Heron41&maple"


def plain(example):
    return re.sub("[«»]", "", example).replace("KEY!", KEY)


def masked(example):
    return re.sub("«[^»]*»", MASK, example)


@pytest.mark.parametrize(
    "command",
    [
        "cat > .env <<'EOF'\nMAILGUN=«KEY!»\n# «old one»\nEOF\nnpm start",
        "cat <<EOF | tee -a app/.env.local\r\nMAILGUN=«KEY!»\r\nEOF",
        "cat > a.sh <<A\nPORT=80\nA\ncat > .env <<B\nPORT=«80»\nB",
        '@"\nMAILGUN=«KEY!»\n"@ | Set-Content -Path .env',
        'echo "MAILGUN=«KEY!»" >> .env',
        "printf 'A=«one»\\nB=«two»\\nC=$C\\n' > .env",
        'Add-Content .env "MAILGUN=«KEY!»"',
        "sed -i 's/MAILGUN=.*/MAILGUN=«KEY!/»' .env",
        "cat > .env.example <<EOF\nMAILGUN=replace-me\nEOF",
        "PORT=80 node --env-file=.env a.js > log.txt",
    ],
)
def test_command_keeps_the_names_that_it_writes_to_a_secrets_file(command):
    assert Masker().mask_command(plain(command)) == masked(command) == Masker().mask_command(masked(command))


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat .env", "MAILGUN=«KEY!»\n# «was otter»\nPORT=«80»\n"),
        ("cd app; Get-Content -Raw .\\.env", "MAILGUN=«KEY!»\r\n"),
        ("git show HEAD:secrets.yaml", "mailgun: «KEY!»"),
        ("git diff .env", "diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-A=«x»\n+A=«KEY!»\n"),
        (
            "git diff",
            "--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n+MAILGUN=«KEY!»\n--- a/a.sh\n+++ b/a.sh\n@@ -1 +1 @@\n+PORT=80\n",
        ),
        ("grep -rn MAILGUN .", "./.env:3:MAILGUN=«KEY!»\n./a.sh:1:MAILGUN=unset"),
        ("cat .env && pytest", "MAILGUN=«KEY!»\n=== 1 failed ===\nTests: 3"),
        ("grep MAILGUN .env | cut -d= -f2", "«KEY!»\n"),
        ("python -c 'print(item.key)'", "total=42\nis_open=False\n"),
        ("cat secrets.yaml; make", 'mailgun: «KEY!»\n  "mail": "«KEY!»",\nerror: unexpected_end_of_file'),
        ("cat .env | wc -l", "12\n"),
        ("cat .env", "cat: .env: No such file or directory\n"),
        ("git diff --stat .env", " .env | 2 +-\n"),
        ("cat .env.example", "MAILGUN=replace-me\n"),
        ("cat .gitignore", ".env\nnode_modules\n"),
    ],
)
def test_output_keeps_the_names_that_it_prints_from_a_secrets_file(command, output):
    assert Masker().mask_output(plain(output), command) == masked(output)
    assert Masker().mask_output(masked(output), command) == masked(output)


def known_after(text):
    masker = Masker()
    masker.mask(text)
    return KnownSecrets(masker.hashes)


@pytest.mark.parametrize("frame", ["{}", "try {}.", '"a\\n{}"', "?q=a%20{}&b", "鍵は{}です", "x-{}/y"])
@pytest.mark.parametrize("secret", [KEY, PASSWORD])
def test_known_secret_is_found_with_nothing_around_it(frame, secret):
    assert known_after(f'password = "{secret}"').mask(frame.format(secret)) == frame.format(MASK)


@pytest.mark.parametrize("value", ["hunter2", "swordfish", "postgres", "password123", "Test1234!", "12345678"])
def test_short_or_common_value_is_left_alone_elsewhere(value):
    assert known_after(f'password = "{value}"').mask(f"try {value}") == f"try {value}"


def test_key_is_masked_before_and_after_the_message_that_names_it(cursor, bridge):
    bridge.sync()
    cursor.chat("c", f"Try {KEY}", "c:/src/shop", subtitle=KEY)
    Turn(cursor, "c", f"here you are: {KEY}").finish("Thanks.")
    cursor.chat("other")
    cursor.prompt("other", "unrelated")
    bridge.sync()
    assert KEY.encode() in bridge.stored_bytes()
    turn = Turn(cursor, "c", "go on")
    turn.start_command("cat .env")
    turn.end_command(f"MAILGUN={KEY}\nREGION=eu-west-1")
    bridge.sync()
    turn.finish(f"{KEY} in eu-west-1")
    for full in (False, True):
        bridge.sync(full=full)
        assert KEY.encode() not in bridge.stored_bytes()
        assert bridge.messages("c").texts == [
            "here you are: [masked]",
            "Thanks.",
            "go on",
            "[masked] in eu-west-1",
        ]
    assert bridge.chats(workspace=["shop"]).of("chat_name") == ["Try [masked]"]
    assert len(bridge.journaled()) == 5 and not bridge.journaled("message_updated")


@pytest.mark.parametrize("redact_at_first", [True, False])
def test_history_is_masked_throughout_even_where_cursor_has_deleted_it(cursor, bridge, redact_at_first):
    bridge.save_settings(redact=redact_at_first)
    cursor.chat("c")
    cursor.prompt("c", f"{PASSWORD} does not work")
    cursor.command("c", "node a.js", f"{{ password: \x1b[32m'{PASSWORD}'\x1b[39m }} \x1b[1m{PASSWORD}\x1b[0m")
    bridge.sync()
    cursor.delete("c")
    bridge.save_settings(redact=True)
    assert bridge.entries().texts == ["[masked] does not work"]
    assert b"Heron41" not in bridge.stored_bytes()


@pytest.mark.parametrize("syncs_between", [True, False])
def test_secret_is_masked_between_a_chat_and_its_subagent(cursor, bridge, syncs_between):
    cursor.chat("c")
    turn = Turn(cursor, "c", f"the password is {PASSWORD}")
    helper = turn.spawn("helper", f"log in, then look up the mail key. Use {PASSWORD}")
    turn.stream(f"It may be {KEY}")
    if syncs_between:
        bridge.sync()
    cursor.command("helper", "cat .env", f"MAILGUN={KEY}")
    helper.finish("Found it.")
    bridge.sync()
    assert KEY.encode() not in bridge.stored_bytes() and b"Heron41" not in bridge.stored_bytes()
