"""The table of what counts as a secret.

Patterns are in verbose syntax. Each runs in linear time: a repeat is either bounded, or consumes what it scanned.
Most start with a fixed word, which the regex engine finds many times faster than a choice or a lookbehind.

Masking cannot be undone, so damage to ordinary code weighs as much as a miss. Give a new rule the narrowest need that
fits it, since each hint that needs "nothing" costs a pass over all text, and raise ``masking.VERSION``.
"""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from . import locate, named_values, tables
from .locate import ARGUMENTS, GAP, Locate, after
from .named_values import LINK

# What a text must have before a rule's hints are looked for in it.
# An option is "-x", a switch is "/x", and CJK is Chinese, Japanese or Korean.
Needs = Literal["nothing", "a long word", "an option", "a switch", "a quote", "a call", "a table", "CJK"]


class Rule(NamedTuple):
    name: str  # What the user is told to rotate.
    needs: Needs
    hints: tuple[str, ...]  # The pattern runs only on text that has one of these, in any case.
    pattern: str  # Runs on lower-case text, unless the rule needs a long word or CJK.
    locate: Locate
    masks: str  # An example, with the secret between « and ».
    leaves: str


def _token(name: str, hints: str, pattern: str, masks: str, leaves: str, where: Locate = locate.whole_match) -> Rule:
    """A secret with a shape of its own. Letter case counts."""
    example = masks if "«" in masks else f"«{masks}»"
    return Rule(name, "a long word", tuple(hints.lower().split()), pattern, where, example, leaves)


def _named(name: str, hint: str, ending: str, where: Locate, masks: str, leaves: str) -> Rule:
    """A value given to a name that ends in the hint and the ending."""
    return Rule(name, "nothing", (hint,), hint + ending + LINK, where, masks, leaves)


def _option(name: str, programs: str, option: str, masks: str, leaves: str, subcommand: str = "") -> Rule:
    """The value of an option of these programs."""
    hints = tuple(programs.split())
    # After these words the name is a container's or a folder's.
    program = "|".join(rf"{hint}(?<![\w.-]{hint})(?<!\bup\ {hint})(?<!--name\ {hint})" for hint in hints)
    return Rule(name, "an option", hints, f"(?:{program}){subcommand}{ARGUMENTS}", after(option), masks, leaves)


def _argument(name: str, functions: str, position: int, where: Locate, masks: str, leaves: str) -> Rule:
    """A string at this position, counted from 0, among the arguments of one of these functions."""
    hints = tuple(f"{function}(" for function in functions.split())
    earlier = r"""(?:(?:[\w$.]{1,60}|"[^"\n]{0,300}"|'[^'\n]{0,300}'|\{[^{}\n]{0,200}\}),\s{0,40})"""
    secret = r"""b?["'](?P<secret>[^"'\n]{3,200})["']"""
    pattern = rf"(?:{'|'.join(map(re.escape, hints))})\s{{0,40}}{earlier}{{{position}}}{secret}"
    return Rule(name, "a call", hints, pattern, where, masks, leaves)


def _text(name: str, hint: str, pattern: str, where: Locate, masks: str, leaves: str) -> Rule:
    """A secret known by the text around it."""
    return Rule(name, "nothing", (hint,), pattern, where, masks, leaves)


# The examples are put together from these, so that secret scanners leave this file alone.
_BODY = "Zq7" + "x9Kd2" * 7
_HEX = "9f8e7d6c" * 4
_PW = "«Otter52" + "birch»"
_BEGIN = "-----BEGIN RSA " + "PRIVATE KEY-----"

# A word also starts after an escaped line feed, a colour code that has lost its escape, or the minus of a removed line.
_START = r"(?:(?<![\w-])|(?<=\\[nrt])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)|(?<=^-))"
_AFTER_NAME = rf"(?:(?<=[_-])|{_START})"
_REST = r"[\w-]{16,}"
_ATTACHED = rf"(?:{GAP}|(?=[^\s-]))"
_USER = r"""["']?[^\s:"']{0,100}:(?!//)"""
_QUOTE = r"""\\{0,3}["']?"""
_CJK_LINK = r"""[」』】"'*]{0,2}[ 　]{0,4}(?:[:：=＝→]|は、?|を|是|为|[는은]|(?<=】)|(?<=[ 　]))
    \*{0,2}[ 　]{0,4}[「『"'`]?"""
_CJK_VALUE = r"(?P<secret>[!\#-&*+\--:=?-Z^_a-z|~]{%d,2000})(?![!\#-&(*+\--:=?-\[^_a-z|~]|\ ?[文桁日回個件分時])"

# The first rule to cover a secret names it, so the specific ones come first.
# fmt: off
RULES: tuple[Rule, ...] = (
    # Tokens
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
           r"(?:gh[pousr]_[A-Za-z0-9]{16}|github_pat_\w{22})\w*", "ghp_" + _BODY, "highs_and_lows_of_the_season"),
    _token("GitLab token", "glpat- glrt- gldt- glptt-", r"gl(?:pat|rt|dt|ptt)-" + _REST,
           "glpat-" + _BODY, "glpat-" + "x" * 20),
    _token("Anthropic API key", "sk-ant-", _AFTER_NAME + "sk-ant-" + _REST,
           "sk-ant-" + _BODY, "ask-ant-colonies-about-routing"),
    _token("OpenAI API key", "sk-proj- sk-svcacct- sk-admin-", _AFTER_NAME + "sk-(?:proj|svcacct|admin)-" + _REST,
           "sk-proj-" + _BODY, "task-proj-planning-for-teams"),
    _token("API key", "sk- xai- gsk_ pplx- r8_", _AFTER_NAME + r"(?:(?:sk|xai|pplx)-[\w-]{20,}|(?:gsk|r8)_\w{30,})",
           "sk-" + _BODY, "sk-learn-pipeline-for-beginners", locate.random_match),
    _token("AWS access key", "AKIA ASIA", r"A[KS]IA(?<![0-9A-Z]{5})[0-9A-Z]{16}(?![0-9A-Z])",
           "AKIA" + "IOSF0DNN7EXAMPL3", "EURASIANCONTINENTALPLATE"),
    _token("Google API key", "AIza", r"AIza(?<![A-Z0-9+/]AIza)[\w-]{30,}",
           "AIza" + _BODY, "AIza_is_the_prefix_of_a_key"),
    _token("Google OAuth credential", "GOCSPX- ya29. 1//0", r"(?:GOCSPX-|ya29\.(?:c\.)?|\b1//0[\w-]{24})" + _REST,
           "GOCSPX-" + _BODY, "ya29.your_access_token_here"),
    _token("Azure client secret", "q~", r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}(?![\w~.-])",
           "abc8Q~" + _BODY[:34], "notes_from_the_meeting_8Q~"),
    _token("Slack token", "xox xapp-", r"(?:xox[abceprs]-|xapp-\d-)" + _REST,
           "xoxb-" + _BODY, "xoxb-your-bot-token-goes-here"),
    _token("webhook address", "hooks.slack.com /api/webhooks/",
           r"(?:hooks\.slack\.com/(?:services|triggers)|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
           f"hooks.slack.com/services/«T01/B01/{_BODY}»", "hooks.slack.com/services/" + "X" * 24,
           locate.secret_group),
    _token("Stripe key", "k_live_ k_test_ whsec_", _AFTER_NAME + r"(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16,}",
           "sk_live_" + _BODY, "pk_live_" + _BODY),
    _token("npm token", "npm_", _AFTER_NAME + r"npm_[A-Za-z0-9]{30,}", "npm_" + _BODY, "npm_config_registry_timeout"),
    _token("PyPI token", "pypi-Ag", "pypi-Ag[EH]" + _REST, "pypi-AgE" + _BODY, "pypi-Agent-for-the-mirror"),
    _token("NuGet API key", "oy2", _START + r"oy2[a-z0-9]{43}\b",
           "oy2" + _HEX + _HEX[:11], "deploy2production_servers"),
    _token("Hugging Face token", "hf_", _AFTER_NAME + r"hf_[A-Za-z0-9]{30,}",
           "hf_" + _BODY, "hf_hub_download_with_retry"),
    _token("Docker Hub token", "dckr_", "dckr_[po]at_" + _REST, "dckr_pat_" + _BODY, "dckr_pat_your_token_goes_here"),
    _token("DigitalOcean token", "_v1_", r"do[por]_v1_[A-Za-z0-9]{16,}", "dop_v1_" + _HEX, "dop_v1_migration_helper"),
    _token("Shopify token", "shp", r"shp(?:at|ss|ca|pa)_[A-Za-z0-9]{16,}",
           "shpat_" + _HEX, "shpat_prefix_of_admin_keys"),
    _token("Linear API key", "lin_api_", r"lin_api_[A-Za-z0-9]{16,}",
           "lin_api_" + _BODY, "kotlin_api_version_property"),
    _token("Atlassian token", "ATATT3", r"ATATT3[\w=-]{30,}", "ATATT3" + _BODY, "ATATT3_starts_every_token"),
    _token("Supabase key", "sb_secret_ sbp_", _START + r"(?:sb_secret_[\w-]{20,}|sbp_[a-f0-9]{32,})",
           "sb_secret_" + _BODY, "sb_publishable_" + _BODY),
    _token("Vault token", "hvs. hvb. vault", r"(?:\bhv[sb]|(?<=login\ )s)\.[\w-]{24,}",
           "hvs." + _BODY, "hvs.list_all_secret_engines_by_path", locate.random_match),
    _token("SendGrid API key", "SG.", _START + rf"SG\.{_REST}\.{_REST}",
           f"SG.{_BODY}.{_BODY}", "MSG.connection_was_refused"),
    _token("Telegram bot token", ":AA", rf"(?:{_START}|(?<=/bot))\d{{8,10}}:AA[\w-]{{30,}}",
           "123456789:AA" + _BODY, "12:AA" + _BODY),
    _token("Resend API key", "re_", r"re_(?<![\w-]re_)[A-Za-z0-9]{8,}(?:_[A-Za-z0-9]{16,}|[A-Za-z0-9]{16})",
           f"re_{_BODY[:8]}_{_BODY[:24]}", "re_compiled_identifierpatterns", locate.random_match),
    _token("age key", "AGE-SECRET-KEY-", r"AGE-SECRET-KEY-1[0-9A-Z]{40,}", "AGE-SECRET-" + "KEY-1" + "Q7ZP" * 14,
           "age1" + _HEX),
    _token("RPC endpoint key", ".infura.io/ .alchemy.com/",
           r"\.(?:infura\.io(?:/ws)?/v3|g\.alchemy\.com/v2)/(?P<secret>[\w-]{20,})",
           f"https://mainnet.infura.io/v3/«{_HEX}»", "https://mainnet.infura.io/v3/YOUR_PROJECT_ID_GOES_HERE",
           locate.random_group),
    _token("key", "key", r"""key(?:(?<=[Tt]his\ key)|(?<=\b[Mm]y\ key))(?::|\ is:?)\ ["'`]?(?P<secret>[\w-]{24,})""",
           f"use this key: «{_BODY}»", "use this key: settings_page_title_v2_label", locate.random_group),
    _token("JWT", "eyJ", _START + r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*",
           f"eyJ{_BODY}.eyJ{_BODY}.{_BODY}", f"base64,eyJ{_BODY}"),
    _token("signed URL", "sig= signature=", r"[?&;](?:sig|X-(?:Amz|Goog)-Signature)=(?P<secret>[\w%+/=]{20,})",
           f"/a.zip?sv=1&sig=«{_BODY}»&se=2", f"check(sig={_BODY})", locate.secret_group),

    # Private keys and credential files
    _text("private key", "-----", r"-----begin\ [a-z0-9 ]{0,40}private\ key[a-z ]{0,10}-----", locate.key_lines,
          f"{_BEGIN}\n«{_BODY}\n{_BODY}»\n-----END", f"Keys start with '{_BEGIN}' and stop at '-----END'"),
    _token("private key", "Private-Lines:", r"Private-Lines:\ \d+", f"Private-Lines: 1\n«{_BODY}»\nPrivate-MAC: 1",
           "Private-Lines: 14 means_fourteen_lines_follow", locate.key_lines),
    _text("password in a URL", "@",
          r"""://[^\s:/'"]{0,200}:(?!\d+[/?\#])(?![\w.-]{1,200}@sha256:)
              (?P<secret>[^\s/'"]{1,200}|[^\s@'",]{1,100})(?=@[\w\[$<{])""", locate.password_with_slash,
          f"postgres://app:{_PW}@db/shop", "https://example.com:8080/a@b"),
    _text("token in a URL", "@",
          r"://(?<=[ps]://)(?P<secret>[\w-]{32,200})(?::x-oauth-basic|:)?@(?![\w.-]{0,60}sentry)", locate.mixed_group,
          f"https://«{_HEX}»@example.com/a.git", "https://deploy@example.com/a.git"),
    _text("MySQL password", "@", r"@(?:tcp|unix)\(", locate.before_address,
          f"app:{_PW}@tcp(db:3306)/shop", "%s:%s@tcp(%s)/shop"),
    _text("password in .netrc", "machin",
          r"""machine\ \S{1,200}\s{1,40}(?:login\ \S{1,200}\s{1,40})?
              password\ (?P<secret>[!-~]{3,200})(?=[ \r]{0,9}$|\ (?:login|machine))""",
          locate.secret_group, f"machine example.com\n  login ops\n  password {_PW}",
          "the machine account password expires soon"),
    Rule("password in .pgpass", "nothing", ("543", "*"),
         r""":(?:[56]\d{3}|\*):(?:[a-z_][\w-]{0,60}|\*):(?:[a-z_][\w.@-]{0,60}|\*)
             :(?P<secret>[^\s"']{3,200})(?=["']|\r?$)""",
         locate.secret_group, f"db:5432:shop:app:{_PW}", "app.py:5432:12:error:undefined"),
    _text("registry login", "auth",
          rf"""auth(?<=["_]auth){_QUOTE}\ ?[:=]\ ?{_QUOTE}(?P<secret>[a-z0-9+/]{{10,4000}}={{0,2}})""",
          locate.encoded_login, '{"auth": "«b3BzOk90' + 'dGVyNTI=»"}', '{"auth": "oauth2provider"}'),
    _text("Kubernetes secret", "secret", r"secret(?<=kind:\ secret)\r?$", locate.kubernetes_data,
          "kind: Secret\ndata:\n  db: «T3R0ZXI=»\ntype: Opaque",
          "kind: Secret\n---\nkind: ConfigMap\ndata:\n  db: shop"),

    # Headers
    _text("Authorization header", "auth",
          rf"""authorization{_QUOTE}\]?\ ?[:=,]\ ?{_QUOTE}
               (?:(?:basic|bearer|token|bot|api-?key|key|ssws|ntlm|negotiate)\ )?
               (?P<secret>[\w.~+/=|:-]{{8,8000}})(?![\w(\[-])""",
          locate.mixed_group, "Authorization: Basic «b3BzOk90" + "dGVyNTI=»", "Authorization: Bearer $TOKEN"),
    _text("bearer token", "bearer", r"bearer\ (?P<secret>[\w.~+/=|-]{16,8000})", locate.mixed_group,
          f"Bearer «{_BODY}»", "Bearer authentication-scheme"),
    _text("session cookie", "cookie",
          rf"""cookie(?:{_QUOTE}\]?\ ?[:=,]|(?<=--cookie))\ ?{_QUOTE}[\w.-]{{1,80}}=[^\n"']{{1,8000}}""",
          locate.cookie_values, f"Cookie: theme=dark; sid=«{_HEX}»", "Set-Cookie: theme=midnight; Path=/"),

    # Commands
    _option("registry password", "docker podman buildah skopeo nerdctl helm oras crane", rf"-p{_ATTACHED}",
            f"docker login -u ops -p {_PW} hub.invalid", "docker run -p 80:80 web",
            r"(?:\.exe)?(?:\ registry|\ auth)?\ login"),
    Rule("password", "an option", ("http -", "https -", "xh -"),
         rf"(?:http|https|xh)(?<![\w./-]http)(?<![\w./-]https)\ (?:-[-a-z]{{1,20}}\ ){{0,3}}(?:-a|--auth){GAP}{_USER}",
         locate.next_argument, f"http -a ops:{_PW} example.com", "https -a ops example.com:8080"),
    _option("password", "az oc cf argocd vault", rf"-p{GAP}", f"az login -u ops -p {_PW}", "az vm list -p web",
            r"(?:(?:\ acr)?\ login|\ (?:sql|mysql|postgres)\ (?:flexible-)?server)")._replace(hints=(" login", "az ")),
    _option("Redis password", "redis-cli valkey-cli redis-benchmark", rf"-a{GAP}",
            f"redis-cli -a {_PW} ping", "redis-cli -p 6379 ping && ls -a logs"),
    _text("Redis password", "auth", r"auth\ (?<=redis-cli\ auth\ )(?=\S{1,200}\r?$)", locate.next_argument,
          f"redis-cli AUTH {_PW}", "redis-cli auth fails here"),
    _option("MySQL password", "mysql mariadb", r"-p(?=[^\s,])(?!(?:3306|rint0?|erm|rune|ath|thread|ipe)\b)",
            f"mysqldump -u root -p{_PW} shop", "mysql -u root -p shop",
            r"(?:-?(?:dump|admin|import|check|show|sh))?"),
    _option("MongoDB password", "mongo", rf"-p{GAP}", f"mongosh -u ops -p {_PW}",
            "docker run --name mongo -p 27017:27017 mongo", r"(?:sh|dump|restore|export|import|stat)?"),
    _option("SQL Server password", "sqlcmd bcp osql isql", rf"-P{_ATTACHED}",
            f"sqlcmd -U sa -P {_PW}", "sqlcmd -S db -p -i a.sql"),
    _option("password", "mosquitto_pub mosquitto_sub ipmitool", rf"-P{GAP}",
            f"mosquitto_pub -P {_PW}", "mosquitto_pub -p 1883"),
    Rule("SSH password", "an option", ("sshpass",), rf"sshpass\ (?:-v\ )?-p{_ATTACHED}", locate.next_argument,
         f"sshpass -p {_PW} ssh -p 2222 web", "sshpass -e ssh -p 2222 web"),
    _option("SSH password", "plink pscp psftp putty", rf"-pw{GAP}", f"plink -pw {_PW} web", "plink -P 2222 web"),
    _option("key passphrase", "ssh-keygen", rf"-[NP]{GAP}", f"ssh-keygen -N '{_PW}'", "ssh-keygen -N '' -f deploy"),
    _option("LDAP password", "ldap", rf"-w{_ATTACHED}", f"ldapsearch -D cn=ops -w {_PW}", "ldapsearch -W -b dc=shop",
            "(?:search|add|modify|delete|passwd|whoami|compare)"),
    _option("archive password", "zip unzip", rf"-[a-z]{{0,3}}P{GAP}",
            f"zip -P {_PW} a.zip b", "unzip -p a.zip notes.txt"),
    _option("archive password", "7z rar unrar", r"-h?p(?=[^\s,])", f"7z a -p{_PW} a.7z", "7z a -p a.7z", "[azr]?"),
    _option("OpenSSL password", "openssl", rf"""["']?pass:|-k{GAP}""",
            f"openssl rsa -passin pass:{_PW}", "openssl rsa -passin env:PW"),
    _option("keystore password", "keytool jarsigner", rf"-(?:(?:src|dest)?(?:store|key)pass|new){GAP}",
            f"keytool -list -storepass {_PW}", "keytool -list -storepass:env PW"),
    _option("password", "curl", rf"(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user){_ATTACHED}{_USER}",
            f"curl -su admin:{_PW} example.com", "curl -u admin example.com:8080"),
    Rule("session cookie", "an option", ("curl",), r"""-b(?<=\ -b)\ ["']?[\w.-]{1,80}=[^\n"']{1,8000}""",
         locate.cookie_values, f"curl -b 'sid=«{_HEX}»' example.com", "curl -b cookies.txt example.com"),
    _option("password", "lftp", r"""-u\ ["']?[^\s,]{1,100},""", f"lftp -u ops,{_PW} nas", "lftp -u ops nas"),
    _option("password", "smbclient rpcclient", r"""(?:-U\ ?|--user=)["']?[^\s%]{1,100}%""",
            f"smbclient //nas/a -U ops%{_PW}", "smbclient //nas/a -U ops"),
    _option("GitHub secret", "gh", rf"(?:-b|--body){GAP}",
            f"gh secret set DB -b {_PW}", "gh pr create -b Done", r"\ secret\ set"),
    Rule("secret", "nothing", ("secret",), rf"secret(?:s\ set|(?<=create\ secret)\ generic){ARGUMENTS}",
         after(r"""(?:--from-literal=["']?)?[A-Za-z_][\w.-]{0,100}="""),
         f"fly secrets set MAILGUN={_PW} --app=shop", "kubectl create secret generic db --from-file=db=a.txt"),
    _option("NuGet API key", "nuget", rf"-k{GAP}",
            f"dotnet nuget push a.nupkg -k {_PW}", "dotnet nuget push a.nupkg -k $KEY"),
    _option("keychain password", "security", rf"-p{GAP}", f"security unlock-keychain -p {_PW} a",
            "security find-identity -p codesigning", r"\ (?:create|unlock)-keychain"),
    _option("password", "twine psexec cqlsh", rf"-p{GAP}", f"twine upload -u ops -p {_PW}", "twine upload -r testpypi"),
    _option("password", "htpasswd", r"-\w{0,4}b\w{0,4}\ (?:-\w+\ ){0,4}(?:(?<=n[bB]\ )|(?<=n[bB]{2}\ )|\S+\ )\S+\ ",
            f"htpasswd -bc users ops {_PW}", "htpasswd -c users ops"),
    _text("MySQL password", "mysqladmin", r"mysqladmin(?:\ -\S{1,100}(?:\ \w{1,60})??){0,6}\ password\ ",
          locate.next_argument, f"mysqladmin -u root password {_PW}", "mysqladmin says that the password expired"),
    _text("RabbitMQ password", "rabbitmqctl", r"rabbitmqctl\ (?:add_user|change_password)\ \S{1,100}\ ",
          locate.next_argument, f"rabbitmqctl add_user ops {_PW}", "rabbitmqctl set_user_tags ops administrator"),
    Rule("password", "an option", ("-securestring",),
         r"-securestring(?<=to-securestring)\ (?:-(?:string|asplaintext|force)\ ){0,3}", locate.next_argument,
         f"ConvertTo-SecureString '{_PW}' -AsPlainText", "ConvertTo-SecureString $typed -AsPlainText"),
    Rule("password", "an option", ("convertto-securestring",),
         r"""(["'])(?P<secret>[^"'\n]{1,200})\1\ ?\|\ ?convertto-securestring""", locate.secret_group,
         f"'{_PW}' | ConvertTo-SecureString -Force", '"$typed" | ConvertTo-SecureString -Force'),
    Rule("password", "an option", ("-stdin", "--with-token", "sudo -s"),
         r"""echo\ (?:-n\ )?(?=[^\s|]{1,200}\ ?\|[^\n|]{0,200}(?:(?:password|token)-stdin|--with-token|sudo\ -s\ ))""",
         locate.next_argument, f"echo {_PW} | docker login --password-stdin",
         "echo $PW | docker login --password-stdin"),
    Rule("password", "an option", ("pass", "-pw"),
         r"""\ -(?:-(?:[a-z]{1,20}-){0,2}(?:password|passwd|passphrase)|-(?:require)?pass|-pw|password)
             (?<!-no-password)(?:\ |\ [\\`^]\r?\n\ {0,40})(?=\S)""",
         locate.next_argument, f"helm repo add shop --password {_PW}", "psql --no-password shop"),
    _text("Windows password", "net use", rf"net\ user?{ARGUMENTS}", locate.net_password,
          f"net use Z: \\\\nas\\a {_PW} /user:ops", "net use Z: \\\\nas\\a /user:ops /persistent:yes"),
    Rule("Windows password", "a switch", ("/rp",), r"/rp\ (?<=\ /rp\ )", locate.next_argument,
         f"schtasks /create /ru ops /rp {_PW}", "schtasks /create /ru ops /rp *"),
    Rule("certificate password", "a switch", ("signtool",),
         r"signtool(?:\.exe)?\ sign\ [^\n]{0,300}?/p\ ", locate.next_argument,
         f"signtool sign /f a.pfx /p {_PW} a.exe", "signtool verify /pa a.exe"),
    Rule("password", "a quote", ("chpasswd",),
         r"""echo\ ["']\w{1,60}:(?P<secret>[^"'\n]{1,200})["']\ ?\|\ ?(?:sudo\ )?chpasswd""", locate.secret_group,
         f"echo 'ops:{_PW}' | chpasswd", 'echo "ops:$PW" | chpasswd'),
    _text("database password", "@", r"""sqlplus\ (?:-\w+\ ){0,3}\w{1,60}/(?P<secret>[^\s@"']{3,100})""",
          locate.secret_group, f"sqlplus ops/{_PW}@db", "sqlplus / as sysdba"),

    # Code and configuration
    _text("Redis password", "requirep", r"requirepass\ (?=\S{1,200}\r?$)", locate.next_argument,
          f"requirepass {_PW}", "requirepass is not set"),
    Rule("password", "a quote", ("auth", "credential", ".login("),
         r"""(?:auth\ ?=\ ?|basicauth|digestauth|networkcredential|passwordcredentials|\.login)
             \(["'][^"'\n]{1,100}["'],\ ?(?=["'])""", locate.next_argument,
         f'get(url, auth=("ops", "{_PW}"))', 'get(url, auth=("user", "pass"))'),
    _argument("database password", "getconnection mysqli mysqli_connect mysql_connect pdo sequelize", 2,
              locate.secret_group, f'getConnection(url, "ops", "{_PW}")', 'getConnection(url, "user", "password")'),
    _argument("password", "bcrypt.hash bcrypt.hashsync bcrypt.compare password_hash hashpw", 0, locate.chosen_group,
              f"bcrypt.hash('{_PW}', 10)", "bcrypt.hash(typed, 10)"),
    _argument("password", "login signin authenticate wifi.begin jwt.sign jwt.verify", 1, locate.chosen_group,
              f'WiFi.begin("home", "{_PW}")', 'signIn("github", "/home")'),
    _argument("password", "andpassword create_user create_superuser .connect", 2, locate.chosen_group,
              f"signInWithEmailAndPassword(auth, email, '{_PW}')", "create_user(name, email, 'staff')"),
    Rule("password", "a call", ("fill(", "type(", "keys("),
         r"""passw(?:or)?d[^\s,()]{0,20}?
             (?:(?:,\ ?\{[^{}]{0,40}\})?\){1,2}\s{0,20}\.(?:fill|type|send_?keys)\(|["'],\ ?)
             ["'](?P<secret>[^"'\n]{3,200})["']\)""", locate.typed_password,
         f"page.fill('#password', '{_PW}')", "page.fill('#password', typed)"),
    Rule("password", "a quote", ("auth",),
         r"""auth["']?\ ?[:=]\ ?["'][\w.@-]{1,60}:(?P<secret>[^\s"']{3,200})["']""", locate.login_password,
         f"basicAuth: 'ops:{_PW}'", "auth: 'role:admin'"),
    Rule("WordPress key", "a call", ("define(",),
         r"""define\(\ ?'(?:auth|secure_auth|logged_in|nonce)_(?:key|salt)',\ {0,20}
             '(?!put\ your)(?P<secret>[^'\n]{16,200})'""",
         locate.whole_group, f"define('NONCE_SALT', '«<a {_BODY}»');",
         "define('AUTH_KEY', 'put your unique phrase here');"),
    Rule("database password", "a quote", ("identified ",), r"""identified\ (?:with\ \w{1,40}\ )?by\ (?=["'])""",
          locate.sql_password, f"CREATE USER ops IDENTIFIED BY '{_PW}';", "a node is identified by 'name'"),

    # Values known by their name
    _named("password", "pass", "(?:word|wd|phrase)", named_values.password,
           f"define('DB_PASSWORD', '{_PW}');", "password: formData"),
    _named("password", "pwd", "", named_values.password, f"Server=db;Pwd={_PW};", "PWD=/workspace"),
    _named("password", "pass", r"(?<!bypass)(?![a-z])", named_values.short_password,
           f"SMTP_PASS={_PW}", 'first_pass = "lexer"'),
    _named("password", "pw", r"(?![a-z])(?:(?<=\wpw)|(?=:\ ))", named_values.short_password,
           f"DB_PW={_PW}", "pw = getpwnam(user)"),
    Rule("Wi-Fi password", "a quote", ("psk",), r"psk(?=\ ?=|\ \")" + LINK, named_values.chosen_secret,
         f'psk="{_PW}"', 'mode = "WPA2-PSK"'),
    _named("secret", "secret", r"(?:[_-]?key(?:_base)?)?", named_values.chosen_secret,
           f"- name: JWT_SECRET\n  value: {_PW}", "secret: Uint8Array"),
    _named("token", "token", "", named_values.generated_secret,
           f"//registry.invalid/:_authToken=«{_HEX}»", 'token = "punctuation"'),
    _named("API key", "key", r"(?:(?<=apikey)|(?<=api[_ .-]key)|(?<=access[_-]key)|(?<=accesskey))",
           named_values.chosen_secret, f"X-Api-Key: «{_HEX}»", "api_key=self.api_key"),
    _named("key", "key", r"(?<!\skey)(?:-data)?", named_values.other_key,
           f"AccountKey=«{_BODY}==»;", "SORT_KEY=created_at"),
    _named("credential", "credential", "s?", named_values.generated_secret,
           f"credentials: «{_BODY}»", "credentials: 'same-origin'"),
    _text("password", "auth", r"auth(?<=neo4j_auth)(?:=|:\ )\w{1,60}/", locate.next_argument,
          f"NEO4J_AUTH=neo4j/{_PW}", "NEO4J_AUTH=none"),
    _named("password", "auth", "(?<=rediscli_auth)", named_values.password,
           f"REDISCLI_AUTH={_PW}", "REDISCLI_AUTH=$PW"),

    # Values that stand before their name, or in a table
    _text("password", "passw",
          r"""password(?:(?<=[\#/=]\ password)|(?<=\(password)|(?<=\ name=["']password))(?!\w)""", locate.before_name,
          f'if "{_PW}" == password:', '"argon2id"  # password hash'),
    _text("password", "passw", r"s\ (?<=\ [ia]s\ )(?:(?:the|my|our)\ (?:\w{1,20}\ )?)?password(?!\w|\ [a-z]{4})",
          locate.before_name, f"{_PW} is the admin password", "field2x is the password input"),
    Rule("password", "a table", ("passw", "secret", "token", "key", "pwd"), tables.TELLING_CELL, tables.secret_cells,
         f"| user | password |\n|---|---|\n| ops | {_PW} |", "| password | varchar(255) | required |"),

    # Japanese, Chinese and Korean
    Rule("password", "CJK", ("パス", "ﾊﾟｽ", "暗証", "合言葉", "密", "口令", "비밀번호", "：", "＝"),
         rf"""(?:パスワード|パスフレーズ|パスコード|ﾊﾟｽﾜｰﾄﾞ|暗証番号|合言葉|密[码碼]|口令|비밀번호
                 |(?i:password|pass|pw)(?=[：＝]))
              {_CJK_LINK}{_CJK_VALUE % 4}""",
         locate.cjk_password, f"パスワードは「{_PW}」です", "パスワードは bcrypt でハッシュ化します"),
    Rule("key or token", "CJK", ("キー", "トークン", "シークレット", "密", "令牌"),
         rf"""(?:(?:API\ ?|アクセス|シークレット|ライセンス|認証)キー|トークン|シークレット|秘密鍵|密[钥鑰]|令牌)
              {_CJK_LINK}{_CJK_VALUE % 12}""",
         locate.mixed_group, f"APIキー：«{_HEX}»", "トークンは localStorage に保存します"),
)
# fmt: on
