"""Secrets are masked, and ordinary text is not."""

import pytest

from cursor_chats_bridge.masking import MASK, mask

# Invented, and assembled so that secret scanners leave this file alone.
BODY = "Zq7" + "x9Kd2" * 7
TOKEN = "ghp_" + BODY


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        *[
            ("use ", prefix + BODY, ".")
            for prefix in ("ghp_", "github_pat_", "sk-", "sk-ant-", "xoxb-", "AIza", "npm_")
        ],
        ("トークンは", TOKEN, "です"),
        ("", "AKIA" + "IOSF0DNN7EXAMPL3", " is ours"),
        ("jwt ", f"eyJ{BODY}.eyJ{BODY}.{BODY}", ""),
        ("-----BEGIN RSA " + "PRIVATE KEY-----\n", f"{BODY}\n{BODY}", "\n-----END RSA PRIVATE KEY-----"),
        ("postgres://app:", "p@ss:w0rd", "@db/shop"),
        ("Server=db;User Id=sa;Password=", "Tr0ub4dor", ";Encrypt=true"),
        ("export DB_PASSWORD=", "hunter", "\n"),
        ('{"apiKey": "', "a1b2c3d4e5f6", '"}'),
        ("$env:CLIENT_SECRET = '", "a1b2c3d4e5f6", "'"),
        ("password: ", "correcthorse", "\r\n"),
        ("Authorization: Bearer ", BODY, ""),
        ("mysql --password ", "s3cretpw", " shop"),
        ("パスワード：", "s3cretpw", " です"),
        *[(before, f"eyJ{BODY}.eyJ{BODY}.{BODY}", "") for before in ("a\n-", "key:\\n", "\x1b[32m")],
        *[("DB_PASSWORD=", secret, "\n") for secret in ("MyPassword1", "k9(Xv2m,Q7", "$uperS3cret!")],
        *[(name, BODY, "") for name in ("API_KEY_2=", "AZURE_OPENAI_KEY=", "**Password:** ", "my password is ")],
        ("VAULT_TOKEN=", f"hvs.{BODY}", ""),
        ("postgres://app:", "%40dm1n", "@db"),
        ("<password>", "s3cretpw", "</password>"),
        ("CREATE USER a WITH PASSWORD '", "s3cretpw", "';"),
        ('$password = ConvertTo-SecureString "', "P@ssw0rd", '" -AsPlainText'),
        ("curl -s -u admin:", "s3cretpw", " https://example.com"),
        ("mysql -u root -p", "s3cretpw", " shop"),
    ],
)
def test_secret_is_masked_and_its_surroundings_are_not(before, secret, after):
    assert mask(before + secret + after) == mask(before + MASK + after) == before + MASK + after


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 7c1e52a0-91d4-4b0e-8f3a-2d6c1b7e9a01",
        "sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        'token = request.headers.get("token"); password = os.environ["PASSWORD"]',
        "def login(user, password: str, token=None): return check(password=password, api_key=self.api_key)",
        "max_tokens = 4096; if token == expected: ...; API_KEY=${API_KEY}; password: <your password>",
        "https://example.com:8080/a@b git@example.com:team/repo.git task-management-for-large-teams-guide",
        """print("Password: " + typed + "!"); type={hide ? 'password' : 'text'}; {password: "Password is required"}""",
        'secret: Uint8Array, first_pass = "lexer", "jsonwebtoken": "^9.0.2-beta", PWD=/workspace',
        'API_KEY=get_key()\nSORT_KEY=created_at\nSECRET_KEY=os.environ["KEY"]\nThe password is wrong.',
    ],
)
def test_hashes_and_ordinary_code_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "unit",
    [
        "eyJ",
        "a",
        "://a:@",
        "password=",
        'token="',
        "sk-",
        "-----BEGIN PRIVATE KEY",
        "1",
        "[1meyJ",
        "PWD=a(",
        "curl -u ",
        "mysql ",
    ],
)
def test_repetitive_text_is_masked_to_its_end(unit):
    """A pattern that was not linear would not finish."""
    assert mask(unit * (600_000 // len(unit)) + "\n\n. " + TOKEN).endswith(MASK)
