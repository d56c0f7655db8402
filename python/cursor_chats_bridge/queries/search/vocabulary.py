"""What the ranked search knows of languages: the words that carry no subject, and forms that no stemmer joins."""

import re

_ENGLISH_GRAMMAR = """
a about above after again against ago all also am an and any anything are aren as at be because been before being
below between both but by can could couldn d did didn do does doesn doing don done during each either else ever few
for from further had hadn has hasn have haven having he her here hers herself him himself his how i if in into is isn
it its itself just ll m many may me might more most much must my myself no nor not of off on once only onto or other
our ours ourselves out over own re s same shall she should shouldn so some something such t than that the their theirs
them themselves then there these they this those through to too under until up upon us ve very was wasn we were weren
what when where whether which while who whom whose why will with won would wouldn you your yours yourself
"""
# How people ask for a chat, whatever it was about.
_ENGLISH_ASKING = """
discuss discussed discussing discussion talk talked talking mention mentioned say said tell told ask asked remember
recall conversation please earlier previously thing things stuff kind
"""
STOP_WORDS = frozenset((_ENGLISH_GRAMMAR + _ENGLISH_ASKING).split())

# Chinese, then Japanese. Few single characters are here, since most are also part of other words.
UNSPACED_STOP_WORDS = re.compile(
    "为什么|為什麼|什么|什麼|怎么样|怎么|怎麼|如何|哪里|哪裡|哪儿|哪个|我们|我們|你们|这个|那个|之前|上次|关于|關於"
    "|讨论过|讨论|討論過|討論|聊过|提到|(?<!目)的|吗|嗎|呢"
    "|について|に関して|に関する|(?<![\u4e00-\u9fff])(?:話|何|件|時|事|方|前|私)(?![\u4e00-\u9fff])|相談|議論|会話"
)

_IRREGULAR = """
become became; begin began begun; bind bound; break broke broken; bring brought; build built; buy bought;
catch caught; child children; choose chose chosen; come came; draw drew drawn; drive drove driven; eat ate eaten;
fall fell fallen; feel felt; fight fought; find found; fly flew flown; forget forgot forgotten; freeze froze frozen;
get got gotten; give gave given; go went gone; grow grew grown; hang hung; hear heard; hide hid hidden; hold held;
index indices; keep kept; know knew known; lead led; leave left; lose lost; make made; man men; matrix matrices;
mean meant; meet met; mouse mice; override overrode overridden; overwrite overwrote overwritten; pay paid;
person people; rebuild rebuilt; rewrite rewrote rewritten; ride rode ridden; run ran; see saw seen; sell sold;
send sent; shoot shot; sing sang sung; sit sat; sleep slept; speak spoke spoken; spend spent; stand stood;
steal stole stolen; stick stuck; swim swam; take took taken; teach taught; think thought; throw threw thrown;
understand understood; vertex vertices; wake woke; wear wore worn; win won; woman women; write wrote written
"""
IRREGULAR_FORMS = {word: tuple(forms.split()) for forms in _IRREGULAR.split(";") for word in forms.split()}

# With the verb before them, these are often written as one word.
PARTICLES = frozenset(("in", "out", "on", "off", "up", "down", "over"))

# The words of an error line that any failure might print.
_FAILURE = """
error errors err e exception fatal fail fails failed failing failure failures traceback recent call last assert
assertionerror assertion expected received actual true false none null process command script job completed exit exited
code status test tests suite suites passed skipped total build compilation occurred found unknown npm lifecycle warning
warnings problem problems make elifecycle s ms expect tobe toequal tostrictequal tobetruthy tobevisible object equality
context deep equal locator element
"""
FAILURE_WORDS = frozenset(_FAILURE.split())

# The words of a prompt that any request to a coding agent might have.
_TASK = """
across add address agent ahead analyze app apply branch bug build change check clean code commit concise conflict
continue correct create current cursor debug default document ensure error explain fail feature file find finish fix
focus follow full function get git give go good handle help implement improve instead investigate issue keep know last
let like line look made make merge move need new next now ok okay pass plan present problem proceed project properly
propose push read ready remaining remove report resolve review right run see set show start step still sure switch take
task test thanks think time todo try update use verify want warning way work write yes
"""
TASK_WORDS = (_TASK + "修正 実装 追加 確認 変更 作成 実行 問題 エラー テスト ファイル コード").split()
