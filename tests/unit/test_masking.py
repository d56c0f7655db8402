"""Secrets are masked, and ordinary text is not."""

import random
import re
import subprocess
import sys
import tracemalloc

import pytest

from cursor_chats_bridge.masking import MASK, Masker, mask
from cursor_chats_bridge.masking.rules import RULES
from cursor_chats_bridge.text.terminal import without_escapes
from support.bridge import ROOT

# Invented, and assembled so that secret scanners leave this file alone.
BODY = "Zq7" + "x9Kd2" * 7
TOKEN = "ghp_" + BODY


def mask_and_name(text):
    """The masked text, and the names of the rules that found something."""
    masker = Masker()
    return masker.mask(text), tuple(masker.rule_names)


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
        *[(before, f"eyJ{BODY}.eyJ{BODY}.{BODY}", "") for before in ("a\n-", "key:\\n", "[32m")],
        *[("DB_PASSWORD=", secret, "\n") for secret in ("MyPassword1", "k9(Xv2m,Q7", "$uperS3cret!")],
        *[(name, BODY, "") for name in ("API_KEY_2=", "AZURE_OPENAI_KEY=", "**Password:** ", "my password is ")],
        ("VAULT_TOKEN=", f"hvs.{BODY}", ""),
        ("postgres://app:", "%40dm1n", "@db"),
        ("<password>", "s3cretpw", "</password>"),
        ("CREATE USER a WITH PASSWORD '", "s3cretpw", "';"),
        ('$password = ConvertTo-SecureString "', "P@ssw0rd", '" -AsPlainText'),
        ("curl -s -u admin:", "s3cretpw", " https://example.com"),
        ("mysql -u root -p", "s3cretpw", " shop"),
        ('+const API_KEY =\r\n+  "', BODY, '";\r\n'),
        ("SECRET_KEY = (\n    '", BODY, "'\n)"),
        ('let api_key = String::from("', BODY, '");'),
        ("- Password: **", "s3cretpw", "**"),
        ("storePassword '", "s3cretpw", "'"),
        ("ID: ops / PW: ", "s3cretpw", ""),
        ("COMPUTERNAME     PC1\r\nDB_PASSWORD      ", "s3cretpw", "   \r\n"),
        ("kubectl create secret generic db --from-literal=db=", "s3cretpw", " -n shop"),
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
        'class Password:\n    """Version2"""\nPassword: **Required**\npassword    varchar255\nDB_PASSWORD    Encrypted',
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
        "| password ",
        "| password |\n|---|\n",
        "x9Kd2" * 9 + "\n",
        "login('a',",
    ],
)
def test_repetitive_text_is_masked_to_its_end(unit):
    """A pattern that was not linear would not finish."""
    assert mask(unit * (200_000 // len(unit)) + "\n\n. " + TOKEN).endswith(MASK)


def plain(example):
    return example.replace("«", "").replace("»", "")


def masked(example):
    return re.sub("«[^»]*»", MASK, example)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_each_rule_masks_its_example_and_leaves_the_other(rule):
    assert mask_and_name(plain(rule.masks)) == (masked(rule.masks), (rule.name,))
    assert mask_and_name(masked(rule.masks)) == (masked(rule.masks), ())
    assert mask_and_name(rule.leaves) == (rule.leaves, ())


SECRETS = r"""
{ password: '', apiKey: '«9f8e7d6c5b4a39281706f5e4d3c2b1a0»' }
{"password": "", "token": "«{B}»", "secret": ""}
login(password="", api_key="«{B}»")
password = "«it\"s9x»"; user = "ops"
docker login -u ops -p «Otter52birch» hub.invalid
redis-cli -a «Finch63cedar» ping
https --verbose --auth ops:«{P}» example.com
cqlsh -u ops -p «{P}»
SMTP_PASSWORD_GMAIL=«{P}»
export GITHUB_TOKEN_READ_ONLY="«{B}»"
API_KEY_OPENWEATHER=«9f8e7d6c5b4a39281706f5e4d3c2b1a0»
redis-cli -h db -p 6379 --pass «swordfish» ping
redis-cli -u redis://:«{P}»@db:6379
redis-server --requirepass «{P}»
requirepass «{P}»
test: ["CMD", "redis-cli", "-a", "«{P}»", "ping"]
subprocess.run(["docker", "login", "--password", "«{P}»"])
docker login --username=ops --password=«swordfish» hub.invalid
docker login hub.invalid \⏎  -u ops \⏎  -p '«two words»'
docker.exe login -p«{P}» && docker run -p 80:80 web
podman login -p "«{P}»" hub.invalid
helm registry login hub.invalid -u ops -p «{P}»
helm install db --set auth.rootPassword=«{P}»,auth.database=shop
docker run -e POSTGRES_PASSWORD=«swordfish» -p 5432:5432 postgres
docker exec db mysql -uroot -p«{P}» -e "show tables"
mysql -e "select 1; select 2" -p'«a;b|c d»'
MYSQL_PWD=«{P}» mysql shop
PGPASSWORD=«swordfish» psql -p 5432 shop
psql "host=db user=ops password=«swordfish» dbname=shop"
mongosh mongodb+srv://ops:«{P}»@db.invalid/shop
mongodump --username ops --password «{P}»
sshpass -p«{P}» scp -P 22 a web:
az login --service-principal -u app -p «{P}» --tenant shop
az storage blob list --account-key «{B}==»
az vm create --admin-password «{P}»
az ad login --client-secret «{B}»
SQLCMD.EXE -S db -U sa -P "«{P}»" -Q "select 1"
Invoke-Sqlcmd -Username sa -Password «{P}»
sqlplus ops/«{P}»@db
unzip -P «{P}» a.zip
7z.exe x a.7z -p«{P}»
openssl enc -aes-256-cbc -k «{P}» -in a
openssl pkcs12 -export -passout "pass:«{P}»"
keytool -genkey -storepass «changeit» -keypass «{P}»
gpg --batch --passphrase «{P}» -c a
NET USE \\nas\a /user:corp\ops «{P}»
net user ops «{P}» /add
cmdkey /add:nas /user:ops /pass:«{P}»
schtasks /create /ru ops /rp «{P}» /tn nightly
echo "«{B}»" | gh auth login --with-token
npm config set //registry.invalid/:_authToken «{B}»
aws configure set aws_secret_access_key «{B}»
kubectl create secret generic db --from-literal=password=«swordfish»
kubectl --token «{B}» get pods
vault login «s.{B}»
wget --http-password=«{P}» example.com
curl --user "ops:«{P}»" example.com
curl -H 'X-Api-Key: «{B}»' -H "PRIVATE-TOKEN: «{B}»" example.com
curl -b "sessionid=«{B}»" example.com
curl -d "user=ops&password=«swordfish»&next=home" example.com
java -Dspring.datasource.password=«swordfish» -jar a.jar
dotnet user-secrets set "Db:Password" "«{P}»"
setx API_KEY «{B}»
ENV DB_PASSWORD «swordfish»
[Environment]::SetEnvironmentVariable("API_KEY", "«{B}»", "User")
machine example.com login ops password «swordfish»
default login ops password «{P}»
*:*:*:postgres:«swordfish»
_auth=«b3BzOk90dGVyNTI=»
[default]⏎aws_secret_access_key = «{B}/a+b»⏎region = eu-west-1
[client]⏎user = ops⏎password = «swordfish»⏎
client-key-data: «{B}»
Proxy-Authorization: Basic «YWRtaW46YWRtaW4=»
headers = {"Authorization": "Token «{B}»"}
Set-Cookie: session=«{B}»; Path=/; HttpOnly
{"name": "DB_PASSWORD", "value": "«swordfish»"}
+  - name: DB_PASSWORD⏎+    value: "«swordfish»"
<add key="ApiKey" value="«{B}»" />
<property name="password">«swordfish»</property>
define( 'AUTH_KEY', '«k9(Xv2m,Q7 ;a|Zq7x9Kd2»' );
'password' => '«swordfish»',
os.getenv("DB_PASSWORD", "«{P}»")
process.env.JWT_SECRET || '«supersecret»'
SECRET_KEY = '«django-insecure-k9(x$v2m=q7#z!8w^r4»'
JWT_SECRET=«my-super-secret-key»
POSTGRES_PASSWORD: «postgres»
MYSQL_ROOT_PASSWORD: «root_password_1»
DB_PASSWORD=«Summer.2024»
DB_PASSWORD=«ab$cd&e9;Z»
  password: «P@ss(w0rd)!x»
  password: |⏎    «{P}»
passphrase = "«correct horse battery staple»"
password: "«Contraseña123»"
{\"password\": \"«{P}»\"}
auth=("ops", "«{P}»")
HTTPBasicAuth("ops", "«{P}»")
new NetworkCredential("ops", "«{P}»")
ALTER ROLE ops PASSWORD '«swordfish»';
The password is «{P}».
password: Optional[str] = "«{P}»"
char password[] = "«{P}»";
#define WIFI_PASSWORD "«swordfish»"
source.setPassword("«{P}»");
${DB_PASSWORD:-«swordfish»}
deploy --token «abc123def456» --api-key «{P}»
x-functions-key: «{B}==»
https://maps.invalid/api?key=«{B}»&zoom=3
az sql server create -u ops -p «{P}»
パスワード «{P}»
パスワードは«{P}»です
パスワード　：　«swordfish»
【パスワード】«{P}»
DBのパスワードを «{P}» に変更
暗証番号：«4821»
PW：«{P}»
アクセストークンは «{B}» です
db_password: SecretStr = "«{P}»"
api_key: SecretStr | None = SecretStr("«{B}»")
db_password: str = Field(default="«{P}»")
SECRET_KEY = env("SECRET_KEY", default="«{B}»")
basicAuth: 'ops:«swordfish»'
auth: "ops:«{P}»"
密码：«{P}»
数据库密码是 «{P}»
비밀번호: «{P}»
密钥：«{B}»
maps.api.key=«7c1e52a0-91d4-4b0e-8f3a-2d6c1b7e9a01»
app.maps.key=«7c1e52a0-91d4-4b0e-8f3a-2d6c1b7e9a01»
new Resend("«re_Zq7x9Kd2_x9Kd2Zq7x9Kd2x9Kd2Zq7x9K»")
postgres://app:«Otter52/birch»@db/shop
page.fill('#password', '«{P}»')
await page.fill('input[name="password"]', '«swordfish»');
page.getByLabel('Password').fill('«{P}»')
cy.get('#password').type('«{P}»')
driver.find_element(By.ID, "password").send_keys("«{P}»")
DB_PASSWORD=«password»
DB_PASSWORD=«required»
  password: «myDogRex»
password_admin = "«{P}»"
{"passwordAdmin": "«{P}»"}
password_admin: «{P}»
api_key_weather = "«{B}»"
dbpassword=«{P}»
adminpass = "«{P}»"
rootpw: «{P}»
apikeyweather="«{B}»"
secretkey = "«{B}»"
authtoken: «{B}»
if password == "«{P}»":
if (req.body.password !== '«{P}»') {
if ($password -eq '«{P}»') {
if (token.equals("«{B}»")) {
if "«{P}»" == password:
Use «{P}» as the password.
`«{P}»` is the password
login("ops", x, "«{P}»")  # password
<input value="«{P}»" name="password">
|password|«{P}»|
getByLabel('Password', { exact: true }).fill('«{P}»')
pymysql.connect("db", "ops", "«{P}»", "shop")
| Password | `«{P}»` |
| API key | «{B}» | prod |
| User | Password | Role |⏎|---|---|---|⏎| ops | «{P}» | admin2x |⏎| dev | **«Finch63cedar»** | none |
 id | password⏎----+---------⏎  1 | «{P}»⏎(1 row)
mysqli_connect("db", "ops", "«swordfish»", "shop")
new PDO($dsn, 'ops', '«swordfish»')
new Sequelize('shop', 'ops', '«{P}»', {
await login('ops@example.com', '«{P}»')
jwt.sign({ id: user.id }, '«{P}»')
User.objects.create_superuser('ops', 'ops@example.com', '«{P}»')
Authorization of the release was granted with «ghp_Zq7x9Kd2x9Kd2x9Kd2»⏎«x9Kd2x9Kd2x9Kd2Zq7» and more
Authorization of the release was granted with the token «ghp_Zq7»⏎«x9Kd2x9Kd2x9Kd2x9Kd2x9Kd2x9Kd2»
"""
ORDINARY = r"""
PASSWORD_MIN_LENGTH=12 PASSWORD_HASHER=Argon2idPasswordHasher TOKEN_TTL_SECONDS=3600 API_KEY_HEADER=X-Api-Key
KMS_KEY_ID=9f8e7d6c5b4a39281706f5e4d3c2b1a0 TOKEN_ADDRESS=0x9f8e7d6c5b4a39281706f5e4d3c2b1a0
PASSWORD_RESET_SUBJECT=Reset SECRET_ROTATION_CRON=daily
password: '', confirm: ''
{ password: "", email: "", token: "" }
password: 'Required'
password: formData
password: hashedPassword,
password: hashed⏎}
showPassword="true"
hasPassword: "false", confirmPassword: 'Too short', newPassword: "Does not match"
"password": "Mot de passe", "Password": "パスワード", password: "Contraseña", password: 'Passwort'
password: 'required|min:8'
'password' => 'hashed',
const PASSWORD = 'password'; RESET_PASSWORD = 'auth/resetPassword'; forgotPassword: '/forgot'
password: z.string().min(8)
password: Optional[str] = None
password: SecretStr
password = password1
password = form.password2
self.password = pw
password = await bcrypt.hash(password, 10)
connect(⏎    user=user,⏎    password=secret⏎)
password: ${{ secrets.DB_PASSWORD }}
password: !vault |
password: *default
password = var.db_password
$password = Read-Host -AsSecureString
$password = Get-Secret db
-Password $secure -Token (Get-Token)
password VARCHAR(255) NOT NULL,
password String @db.VarChar(255)
Password string `json:"password"`
<label>Password:</label><input type="password" autocomplete="current-password">
<Password>{value}</Password>
fields = ["password", "token"]; form.get("password", "")
getpass("Password: ") or input("Token: ")
Password: minimum 8 characters
password: argon2id
private_key: Ed25519PrivateKey
token: ERC20Token
token = tokens[0]; eos_token = "<|endoftext|>"; token: "keyword.operator"
next_page_token = "CiAKGjBpNDd2Nmp2Zml2"
TOKEN_KEY = "access_token"; API_KEY = "x-api-key"; secret: "tls-secret"
existingSecret: postgres15
NEXT_PUBLIC_SITE_KEY=6LeIxAcTAAAAAJcZVRqyHh71UMIEGNQ
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      key: password
pass: 1200, fail: 3
--- PASS: TestLogin2 (0.00s)
PASS: test_sha256_digest
OLDPWD=/srv; pwd = os.getcwd(); pwd: C:\src
mkdir -p a/b && docker run -p 80:80 web
docker login hub.invalid && mkdir -p build
docker run --name mysql -p3306:3306 mysql
find /var/lib/mysql -print
ssh -p 2222 web; psql -p 5432 -W; tar -pxf a.tar; grep -P 'a.b' c.zip
docker login -u "$USER" -p "$PASS"
Use docker login with the -p option, or --password instead.
usage: tool [--password PASSWORD] [--token TOKEN]
  --password string   Password for the registry
  --password          Prompt for it
The --password flag suffers from the same leak.
docker run -u 1000:1000 curl
Authorization: Bearer <token>
headers["Authorization"] = authHeader2
postgres://user:password@localhost/db and redis://:${PW}@db
password: "Minimum 8 chars", pw: "input[name=password]"
the password is base64-encoded
echo HEAD | git rev-list --stdin
docker compose up mongo -p shop
docker://node:18@sha256:9fceb02d
MLKEM768X25519PrivateKey = bindings.MLKEM768X25519PrivateKey
パスワードは 1Password に保存
パスワードは8文字以上です。パスワード：必須。パスワードはSHA-256で保存。
パスワードを user.password_hash と比較します
password: '%env(resolve:DB_PASSWORD)%'
API_KEY=your_key_here
password_hash = "pbkdf2_sha256" or password_policy: strict12chars
if password == "password" or token == "keyword1" or password != password2:
passwordField: 'input1field', tokenizer: gpt2large, keyboard = "qwerty123"
| password | varchar(255) | NOT NULL |
| Name | Password |⏎|---|---|⏎| ops | hashed |⏎| dev | ******** |
| token | TokenType2 |
http://localhost:3000/@vite/client and http://host:port/path@1 and http://[::1]:80/a@b
fields = ("password", "username") or cy.get('#password').type(typed)
密码：至少8位，密码是必填项
passwordStrength: "level3of5", passwordless: "magic2link"
SHOW_PASSWORD=false DB_PASSWORD=none
"""


def examples(lines):
    """One a line. ⏎ is a line feed within an example."""
    return [
        line.replace("⏎", "\n").replace("{B}", BODY).replace("{P}", "Otter52birch")
        for line in lines.strip("\n").split("\n")
    ]


@pytest.mark.parametrize("example", examples(SECRETS))
def test_credential_is_masked_wherever_the_line_stands(example):
    for frame in ("{}", "first line\n{}\nlast line", "İ 設定\r\n{}\r\n"):
        assert mask(frame.format(plain(example))) == frame.format(masked(example))
    assert mask_and_name(masked(example)) == (masked(example), ())


@pytest.mark.parametrize("text", examples(ORDINARY))
def test_code_and_prose_about_credentials_are_unchanged(text):
    assert mask(text) == text


BEGIN, END = "-----BEGIN " + "PRIVATE KEY-----", "-----END " + "PRIVATE KEY-----"
KEY_LINE = (BODY * 2)[:64]


@pytest.mark.parametrize(
    "example",
    [
        f"{BEGIN}\r\n«{KEY_LINE}\r\n{KEY_LINE}\r\nabcd»\r\n{END}",
        f'"pem": "{BEGIN}\\n«{KEY_LINE}\\n{KEY_LINE}\\nZq==»\\n{END}\\n"',
        f'pem = "{BEGIN}\\n" +\n  "«{KEY_LINE}\\n" +\n  "{KEY_LINE}»\\n" +\n  "{END}"',
        f"     1|{BEGIN}\n     2|«{KEY_LINE}\n     3|{KEY_LINE}»\n     4|{END}",
        f"{BEGIN} «{KEY_LINE} {KEY_LINE}» {END}",
        f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n«{KEY_LINE}\n{KEY_LINE}»\n{END}",
        f"web | {BEGIN}\nweb | «{KEY_LINE}»\nweb | «{KEY_LINE}»\nweb | {END}",
        f"{BEGIN}\n«{KEY_LINE}»\nand there the paste was cut short",
        f'It starts with "{BEGIN}".\nCall loadPrivateKeyFromEnvironment in src/server/auth/keys,\nup to "{END}".',
        f'"{BEGIN}" was added in 9fceb02d0ae598e95dc970b74767f19372d61af8, "{END}" later',
        f"{BEGIN}\n...\n{END}",
    ],
)
def test_private_key_is_masked_and_prose_between_its_markers_is_not(example):
    assert mask(plain(example)) == masked(example)


def test_long_log_that_quotes_a_key_header_takes_little_memory():
    log = f"could not parse '{BEGIN}'\n" + "12:00:01 worker-3 handled a request\n" * 290_000
    mask(log[:1000])
    tracemalloc.start()
    try:
        is_unchanged = mask(log) == log
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert is_unchanged and len(log) > 10_000_000 and peak < 6 * len(log)


@pytest.mark.parametrize(
    "example",
    [
        "{ password: \x1b[32m'«Heron41maple»'\x1b[39m }",
        '  \x1b[34;1m"password"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m"«Heron41maple»"\x1b[0m',
        "app.cfg\x1b[36m\x1b[K:\x1b[m\x1b[KDB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=«Heron41maple»",
        f"\x1b[1m«ghp_\x1b[0m{BODY}»",
    ],
)
def test_colours_hide_no_secret(example):
    assert mask(plain(example)) == without_escapes(masked(example))


def test_secret_inside_an_escape_is_masked_and_harmless_escapes_stay():
    link = "\x1b]8;;https://ops:«Heron41maple»@example.com\x07docs \x1b[0m"
    assert mask(plain(link)) == masked(link)


def test_line_after_a_secret_is_not_taken_for_its_rest():
    for following in ("S3_BUCKET=shop", "s3bucket: shop", "Finished in 3s", "python3 exited"):
        example = f"the token of the release workflow is «{TOKEN}»\r\n{following}"
        assert mask(plain(example)) == masked(example)


@pytest.mark.parametrize("example", ['token = "«{}»";', "API_KEY=«{}»\n", f"{BEGIN}\n«{{}}»\n{END}"])
def test_secret_of_any_length_is_masked_whole(example):
    assert mask(plain(example).format(BODY * 1000)) == masked(example)


def test_names_say_what_to_rotate_once_each():
    text = f"GITHUB_TOKEN={TOKEN} {TOKEN}\nDB_PASSWORD=Otter52birch"
    assert mask_and_name(text)[1] == ("GitHub token", "password")


def test_masking_twice_changes_nothing_in_jumbled_text():
    rng = random.Random(11)
    pieces = [plain(example) for example in examples(SECRETS) + examples(ORDINARY) + [rule.masks for rule in RULES]]
    for _ in range(2000):
        cuts = (piece[rng.choice((0, rng.randrange(len(piece)))) :] for piece in rng.choices(pieces, k=4))
        once = mask(rng.choice(("", " ", "\n", '"')).join(cuts))
        assert mask_and_name(once) == (once, ())


def test_import_compiles_no_pattern():
    code = "from cursor_chats_bridge.masking import values; print(values.regex.cache_info().currsize)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "python").strip() == b"0"
