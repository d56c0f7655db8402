"""A secrets file is known by its path, and keeps its names but none of its values."""

import re

import pytest

from cursor_chats_bridge.masking import MASK, is_secrets_file, without_values

SECRETS_FILES = r""".env app/.env.local C:\src\Shop\.ENV.Production prod.env .envrc ~/.netrc _netrc .pgpass .npmrc
    C:\Users\a\.aws\credentials .git-credentials k8s/secrets.yaml db-secret.yml client_secret_12.json prod.auto.tfvars
    .ssh/id_ed25519 tls/server.key privkey.pem cert-key.pem .docker/config.json .kube/config samples/.env .env.bak"""
OTHER_FILES = """.env.example .ENV.Sample .env.local.template example.env secrets.example.yaml id_rsa.pub fullchain.pem
    public_key.pem env.py .env/lib/site.py secrets.py credentials.ts docs/secrets.md config.json
    environment.yml .env.d.ts"""


@pytest.mark.parametrize("path", SECRETS_FILES.split())
def test_secrets_file_is_known_by_its_path(path):
    assert is_secrets_file(path)


@pytest.mark.parametrize("path", [*OTHER_FILES.split(), ""])
def test_samples_and_source_code_are_not_secrets_files(path):
    assert not is_secrets_file(path)


# What is between « and » must go.
FILES = {
    "env": "\ufeffDB_PW=«otter»\nexport A_B = «'x y' # note»\nEMPTY=\n\n# OLD_PW=«finch»\n# «was finch before»\n",
    "several lines": 'KEY=«"first»\n«second=part»\n«last"»\nNEXT=«a\\»\n«more=x»\nLAST=«1»',
    "json": '{\n  "db": {\n    "pw": «"otter"»,\n    "hosts": [\n      «"a:b"»\n    ]\n  }\n}',
    "json on one line": '{"a": «"otter", "b": "finch"}»',
    "yaml": "db:\n  pw: «otter»\n  note: «|»\n    «finch: cedar»\n  list:\n    - «otter»\n    - name: «x»\n---",
    "ini": "[default]\naws_key = «otter»\n; «finch»",
    "tfvars": "pw = «<<EOT»\n«otter=1»\n«EOT»\nregion = «1»",
    "npmrc": "//registry.invalid/:_authToken=«otter»",
    "netrc": "machine «example.com» login «ops» password «otter»",
    "pgpass": "«db:5432:shop:ops:otter»",
    "url": "«https://ops:otter@example.com/?a=b»",
    "pem": "-----BEGIN " + "PRIVATE KEY-----\n«MIIEvQIBADANBg»\n«kqhkiG9=»\n«abcd==»\n-----END PRIVATE KEY-----",
    "raw key": "«c2VjcmV0a2V5c2VjcmV0a2V5c2VjcmV0a2V5c2VjcmU=»",
}


def check(example):
    expected = re.sub("«[^»]*»", MASK, example)
    assert without_values(example.replace("«", "").replace("»", "")) == expected
    assert without_values(expected) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", FILES)
def test_names_stay_and_values_go_line_for_line(kind, line_end):
    check(FILES[kind].replace("\n", line_end))


@pytest.mark.parametrize("sign", "+- ")
@pytest.mark.parametrize("kind", FILES)
def test_diff_keeps_its_signs_and_hunk_lines(kind, sign):
    lines = "\n".join(sign + line for line in FILES[kind].split("\n"))
    check(f"--- a/.env\n+++ b/.env\n@@ -1,3 +1,3 @@\n{lines}")
    check(lines)


def test_line_that_git_quotes_in_a_hunk_header_loses_its_value():
    check("@@ -4 +4 @@ DB_PW=«otter»\n-A=«1»\n+A=«2»\n\\ No newline at end of file")


def test_hunk_header_of_a_recorded_edit_keeps_its_line_number():
    check("@@ line 12 @@\n-A=«1»\n+A=«2»")


def test_value_that_is_open_on_one_side_of_a_diff_does_not_hide_the_other():
    check('@@ -1,2 +1,2 @@\n-A=«"one»\n+A=«1»\n-«two=2"»\n+B=«2»')
