"""What the user typed and attached, as opposed to what Cursor wrote in the user's name."""

import json

import pytest

from support import invented
from support.invented import answered, said, transcript, typed
from support.reading import Reading

FOLLOW_UP = "Briefly inform the user about the task result and perform any follow-up actions (if needed)."
BUILD = "Dark mode\n\nImplement the plan as specified, it is attached for your reference. Do NOT edit the plan file."


def tree(*paragraphs):
    children = [{"type": "paragraph", "children": [{"type": "text", "text": text}]} for text in paragraphs]
    return json.dumps({"root": {"children": children}})


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Your previous response was interrupted. Continue from where you left off.", "notice"),
        (f"<user_query>{FOLLOW_UP}</user_query>", "notice"),
        ("<user_query>The above subagent result is already visible to the user.</user_query>", "notice"),
        ("<available_subagent_types>a</available_subagent_types>\n<dynamic_tools>b</dynamic_tools>", "notice"),
        (f"<user_query>\n{BUILD}\n</user_query>", "notice"),
        (f"<user_query>\n{FOLLOW_UP}\n</user_query>", "prompt"),
        ("<user_query>\nYour previous response was interrupted. Why?\n</user_query>", "prompt"),
        ("<dynamic_tools>b</dynamic_tools>\n<user_query>\ngo\n</user_query>", "prompt"),
        ("<user_query>go</user_query>", "prompt"),
        ("Implement the plan", "prompt"),
    ],
)
def test_lines_that_cursor_wrote_are_notices(user, bridge, line, kind):
    assert [message.kind for message in Reading(bridge, transcript(user, "s", [said("user", line)])).messages] == [kind]


def test_prompt_that_became_a_notice_keeps_the_id_of_the_first_release(user, bridge):
    line = said("user", "Your previous response was interrupted. Continue from where you left off.")
    assert list(Reading(bridge, transcript(user, "transcript", [line])).digests) == ["67080856f5609b52-78-1"]


def test_summary_is_a_notice_and_what_it_replaced_stays(user, bridge):
    invented.agent_session(user, "s", [typed("first"), answered("one")])
    summary = typed("So far: a first question.") | {"providerOptions": {"cursor": {"isSummary": True}}}
    chat = Reading(bridge, invented.agent_session(user, "s", [summary, typed("second")]))
    assert [kind for kind, _ in chat.said] == ["prompt", "reply", "notice", "prompt"]


@pytest.mark.parametrize("text", ['{"root":{"children":[{"name":"a"}]}}', '{"root":"/"}', '{"root":{"children":[]}}'])
def test_editor_tree_gives_its_text_and_other_json_stays(cursor, bridge, text):
    cursor.chat("c")
    cursor.prompt("c", tree("hi", "there"))
    cursor.prompt("c", text)
    cursor.prompt("c", tree("pasted"), richText=tree(tree("pasted")))
    assert bridge.messages("c").texts == ["hi\nthere", text, tree("pasted")]


def test_thought_stored_as_json(cursor, bridge):
    cursor.chat("c")
    for thinking in ('{"text":"Check the lexer.","isLastThinkingChunk":true}', "plain", '{"text":""}'):
        cursor.bubble("c", {"type": 2, "thinking": thinking})
    assert Reading(bridge, cursor.path).said == [("thinking", "Check the lexer."), ("thinking", "plain")]


def test_attachments_are_named_from_every_store(user, cursor, bridge):
    files = [{"uri": "file:///src/a%20b.py"}, {"uri": "file:///src/open.py", "addedWithoutMention": True}]
    cursor.chat("c")
    cursor.prompt("c", "look", context={"selectedImages": [{"path": "/pics/sketch.png"}], "fileSelections": files})
    line = (
        "[Image]\n<image_files>\nThese were saved:\n1. /pics/sketch.png\n</image_files>\n"
        '<attached_files>\n<code_selection path="file:///src/a%20b.py" lines="1-2">\nx\n</code_selection>\n'
        "</attached_files>\n<user_query>\nlook\n</user_query>"
    )
    text_file = invented.write(invented.transcripts(user) / "t.txt", f"user:\n{line}\n")
    session = invented.agent_session(user, "s", [{"role": "user", "content": line}])
    for path in (cursor.path, transcript(user, "j", [said("user", line)]), text_file, session):
        (prompt,) = Reading(bridge, path).messages
        assert (prompt.text, prompt.attachments) == ("look", ["/pics/sketch.png", "/src/a b.py"]), path


def test_picture_without_a_name_or_a_word(user, bridge):
    message = {"role": "user", "content": [{"type": "image", "image": "AAAA"}]}
    (prompt,) = Reading(bridge, invented.agent_session(user, "s", [message])).messages
    assert (prompt.text, prompt.attachments) == ("[image]", ["image"])
