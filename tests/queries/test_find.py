"""The ranked search, as a person and Claude ask it."""

import random

import pytest

import benchmark_search
from cursor_chats_bridge.errors import BridgeError
from cursor_chats_bridge.queries.search import term_search
from cursor_chats_bridge.text import when
from support.mcp_client import serving


def write(cursor, folder="c:/src/shop", **chats):
    for chat_id, text in chats.items():
        cursor.chat(chat_id, "", folder)
        cursor.prompt(chat_id, text)


def find(bridge, query, **arguments):
    return bridge.ask("find", query=query, **arguments)


def ids(bridge, query, **arguments):
    return find(bridge, query, **arguments).of("chat_id")


@pytest.fixture
def history(cursor):
    write(
        cursor,
        invoice="why does the invoice export hit a timeout",
        refund="write our refund policies",
        crash="the app crashes since we bought the new SDK",
        digest="use hmac.compare_digest in src/auth/call_back.py",
        pool="QueuePool limit reached on PostgreSQL, says HTTPServer",
        key="send an idempotency key before the migration of the WebSocket authentication",
        cafe="Le CAFÉ est fermé, Straße",
        japanese="日本語で検索するとサーバーが遅いです。データベースのインデックスと鍵",
        chinese="请修复login页面的错误",
        korean="데이터베이스를 백업했습니다",
    )


def test_words_are_found_as_people_type_them(history, bridge):
    expected = {
        "invoice": ["timeout invoice", "Where did we discuss the invoice's timeouts?", "time out", "ＩＮＶＯＩＣＥ"],
        "refund": ["policy", '"refund policy"', "\u201crefund policies\u201d"],
        "crash": ["crashing", "buy"],
        "digest": ["compare digest", "compareDigest", "lib\\call_back.py", "auth/call_back"],
        "pool": ["queue pool", "queuepool", "queue_pool", "postgres", "postgresql", "http server"],
        "key": ["web socket", "authent"],
        "cafe": ["cafe", "ferme\u0301", "STRASSE"],
        "japanese": ["検索\u3000日本語", "検索", "鍵", "遅かった", "ｻｰﾊﾞ", "日本語の検索はどこで話した？", '"語で検"'],
        "chinese": ["页面", "login", "我们在哪里讨论过页面错误", '"login页"', "误"],
        "korean": ["백업", "데이터베이스"],
    }
    for chat_id, queries in expected.items():
        for query in queries:
            found = find(bridge, query)
            assert (found.of("chat_id"), "WordCorrected" in found.warnings) == ([chat_id], False), query


def test_a_word_that_occurs_nowhere_is_corrected_and_the_answer_says_so(history, bridge):
    slips = {"idempotancy": "idempotency", "migartion": "migration", "migartions": "migration", "nivoice": "invoice"}
    slips |= {"authentification": "authentication", "invoiceexport": "invoice export", "websoket": "websocket"}
    slips |= {"compare_digets": "compare_digest", "データベースインデックス": "データベース インデックス"}
    for typed, meant in slips.items():
        found = find(bridge, typed)
        assert len(found) == 1 and f"'{meant}' for '{typed}'" in found.warnings["WordCorrected"]


def test_nonsense_finds_nothing_and_says_why(history, bridge):
    for query in (
        "xqzvw",
        "what is the blorptastic frobnitz",
        "shop-api",
        "量子力学",
        "ズンドコベロンチョ",
        "?!",
        "🙂",
    ):
        found = find(bridge, query)
        assert not found and "10 chats" in found.warnings["NothingFound"], query
    assert "'xqzvw'" in find(bridge, "invoice xqzvw").warnings["WordNotFound"]
    for query, error in (("  ", "EmptyQuery"), ("word " * 500_000, "TooLong")):
        with pytest.raises(BridgeError) as raised:
            find(bridge, query)
        assert raised.value.id == error
    assert "QueryCut" in find(bridge, " ".join(f"w{number}" for number in range(300))).warnings


def test_no_query_is_fts_syntax(history, bridge):
    pieces = [
        *"\"'*^:-+(){},./\\_ \0\u300cーゝ\u0301",
        "AND",
        "NOT",
        "NEAR(",
        "text:",
        "é",
        "検",
        "の",
        "ก",
        "½",
        "aB",
        "İ",
    ]
    rng = random.Random(1)
    for _ in range(150):
        noise = " ".join("".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(3))
        assert "refund" in ids(bridge, f"refund {noise}"), noise
    assert sorted(ids(bridge, "refund NOT invoice")) == ["invoice", "refund"]


def test_the_signs_of_a_name_count(cursor, bridge):
    write(cursor, c="port the parser to C", cpp="port the parser to C++17", cs="port the parser to C#.")
    for name, chat_id in (("C", "c"), ("c++", "cpp"), ("C#", "cs")):
        assert ids(bridge, f"parser in {name}")[0] == chat_id and ids(bridge, name) == [chat_id]
    assert "'F#'" in find(bridge, "parser F#").warnings["WordNotFound"]


def test_chats_that_hold_only_a_common_word_of_the_query_are_left_out(cursor, bridge):
    write(cursor, best="the invoice export hits a timeout", **{f"c{n}": f"export table {n}" for n in range(12)})
    assert ids(bridge, "invoice export timeout") == ["best"]


def test_a_quoted_phrase_is_kept_together(cursor, bridge):
    write(cursor, together="the connection pool is full", apart="a pool of workers, each with a connection")
    assert ids(bridge, "connection pool") == ids(bridge, ["connection pool"]) == ["together", "apart"]
    assert ids(bridge, '"connection pool"') == ids(bridge, ["connection pool", "full"]) == ["together"]
    assert not find(bridge, '"pool connection"')


def test_a_chat_comes_with_its_passage_the_message_to_open_and_its_hits(cursor, bridge):
    write(cursor, c="which cache?")
    best = cursor.reply(
        "c", "Cache talk. " + "Filler goes here. " * 900 + "We evict stale caches hourly. " + "More. " * 90
    )
    cursor.chat("t", "Evicting the cache")
    opening = cursor.prompt("t", "go")
    cursor.reply("t", "done")
    found = {chat.chat_id: chat for chat in find(bridge, "cache eviction")}
    assert (found["c"].message_id, found["c"].hit_count, found["c"].matched_in) == (best, 2, "reply")
    assert "We evict stale caches hourly" in found["c"].snippet and len(found["c"].snippet) < 250
    assert (found["t"].message_id, found["t"].matched_in, found["t"].snippet) == (
        opening,
        "title",
        "Evicting the cache",
    )


def test_titles_and_speech_outrank_output_and_a_long_chat_takes_one_place(cursor, bridge):
    write(cursor, said="We decided on kafka for the events, after a long look at what else there is.")
    cursor.chat("titled", "Kafka")
    cursor.prompt("titled", "go")
    write(cursor, output="build it")
    for number in range(60):
        cursor.command("output", "make", f"kafka kafka {number}")
    found = find(bridge, "kafka")
    assert list(zip(found.of("chat_id"), found.of("hit_count"), strict=True)) == [
        ("titled", 1),
        ("said", 1),
        ("output", 60),
    ]
    assert found.of("score") == sorted(found.of("score"), reverse=True) and ids(bridge, "kafka", first=1) == ["titled"]


@pytest.mark.parametrize("way", ["mcp", "cmdlet"])
def test_the_bridges_own_output_never_outranks_its_source(cursor, bridge, way):
    text = "the invoice export hit a timeout"
    write(cursor, source="run it")
    cursor.command("source", "make export", f"{text} " + "and much else " * 30)
    cursor.chat("echo", "Invoice timeout")
    cursor.prompt("echo", "where did we see the invoice timeout?")
    if way == "mcp":
        cursor.tool("echo", "mcp-cursor-chats-search_chats", {"query": "invoice timeout"}, {"result": text})
    else:
        cursor.command("echo", "Find-CursorChat invoice timeout", text)
    cursor.reply("echo", f"In an earlier chat, {text}.")
    assert ids(bridge, "invoice timeout") == ["source", "echo"]


def test_a_fork_does_not_outrank_the_chat_that_it_copied(cursor, bridge):
    write(cursor, original="choose a broker")
    cursor.fork("original", "fork", at=when.now() + 1000)
    cursor.prompt("fork", "something else")
    assert ids(bridge, "broker") == ["original", "fork"]


def test_a_word_in_the_middle_of_a_long_output_is_still_found(cursor, bridge):
    write(cursor, c="build", near="segfaults")
    cursor.command("c", "make", "compiling\n" * 300 + "sigfault E4711\n" + "linking\n" * 300)
    for query in ("E4711", "sigfault"):
        (found,) = find(bridge, query)
        assert "sigfault E4711" in found.snippet


def test_a_hit_deep_in_a_huge_japanese_message_is_shown(cursor, bridge):
    write(cursor, c="ｶﾞｲﾄﾞの文章です。" * 9000 + "秘伝 Needle ﾊﾞｸﾞ" + "続きです。" * 3000)
    for query in ("秘伝", "needle", "バグ"):
        for found in (find(bridge, query), bridge.search(query)):
            assert "秘伝 Needle ﾊﾞｸﾞ" in found[0].snippet and len(found[0].snippet) < 250


def test_since_and_until_limit_the_messages(cursor, bridge):
    cursor.chat("c", "Deploy")
    old = cursor.prompt("c", "deploy on friday", at=when.now() - 5 * when.DAY)
    new = cursor.reply("c", "deploy done")
    assert [(c.message_id, c.hit_count) for c in find(bridge, "deploy", until="2d")] == [(old, 1)]
    assert [(c.message_id, c.hit_count) for c in find(bridge, "deploy", since="2d")] == [(new, 2)]


def test_a_poor_answer_points_to_other_projects(cursor, bridge):
    write(cursor, here="redis is down")
    write(cursor, "c:/src/blog", there="redis or postgres for the queue")
    for query, expected in (("postgres", []), ("redis postgres", ["here"])):
        found = find(bridge, query, workspace=["shop"])
        assert found.of("chat_id") == expected
        assert "blog" in found.warnings["HitsElsewhere"] and "-Workspace" in found.warnings["HitsElsewhere"]
    assert not find(bridge, "redis", workspace=["shop"]).warnings


def test_common_words_still_count_where_a_rarer_one_was_found(cursor, bridge, monkeypatch):
    monkeypatch.setattr(term_search, "_HITS_IN_FULL", 2)
    write(
        cursor, both="zebra with a cache", rare="zebra", **{f"c{n}": "cache" if n < 3 else "other" for n in range(40)}
    )
    assert ids(bridge, "cache zebra") == ["both", "rare"]
    assert len(find(bridge, "cache")) == 4


def test_the_literal_search_stays_literal_and_points_here(history, bridge):
    found = bridge.search("invoice timeout")
    assert not found and "Find-CursorChat" in found.warnings["NothingFound"]


def test_claude_gets_chats_beside_the_literal_matches(cursor, user):
    write(cursor, invoice="why does the invoice export hit a timeout", long="go")
    write(cursor, "c:/src/blog", blog="sitemap")
    for number in range(30):
        cursor.reply("long", f"export {number}")
    with serving(user) as server:
        reply = server.call("search_chats", query="invoice timeout", workspace="shop")
        assert ([chat["composer_id"] for chat in reply["chats"]], reply["matches"]) == (["invoice"], [])
        assert reply["chats"][0].keys() >= {"message_id", "snippet", "score", "hit_count"} and "notes" not in reply
        first, second = server.pages("search_chats", query="export", workspace="shop")
        assert (len(first["chats"]), first["total"], len(second["matches"])) == (2, 31, 11) and "chats" not in second
        assert 'workspace="*"' in server.call("search_chats", query="sitemap", workspace="shop")["notes"][0]
        reply = server.call("search_chats", query="export", workspace="*", until="2d")
        assert reply["chats"] == reply["matches"] == [] and "until" in reply["notes"][0]


def test_the_coding_questions_are_answered():
    (coding,) = benchmark_search.measure()
    assert coding.questions > 80 and coding.at_1 > 0.9 and coding.at_5 > 0.97, coding.misses
