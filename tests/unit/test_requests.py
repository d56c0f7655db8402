"""Which prompts only let the agent go on."""

import pytest

from cursor_chats_bridge.text.requests import is_continuation


@pytest.mark.parametrize(
    "prompt",
    [
        *("continue", "Continue.", " CONTINUE!!\r\n", "please continue", "Yes, go ahead please", "ok…", "keep  going"),
        *("続けて", "続けてください。", "はい、お願いします！", "続きをお願いします", "ＯＫです", "そのまま進めて"),
    ],
)
def test_a_prompt_that_only_says_go_on_is_a_continuation(prompt):
    assert is_continuation(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        *("", "...", "please", "thanks", "no", "ok?", "continue with the tests", "don't continue", "yes 2", "goon"),
        *("go.mod", "ok, but use tabs", "続けないで", "テストを続けて", "いいえ", "ok " * 1000),
    ],
)
def test_a_prompt_that_says_anything_else_is_not(prompt):
    assert not is_continuation(prompt)
