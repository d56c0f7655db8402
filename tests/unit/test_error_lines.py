"""Which lines of an output state an error, and when two errors are the same."""

import pytest

from cursor_chats_bridge.checks.error_lines import Strength, error_lines, normalised, signature


@pytest.mark.parametrize(
    "line",
    [
        "ModuleNotFoundError: No module named 'tax'",
        "src/cart.ts(3,1): error TS2304: Cannot find name 'tax'.",
        "error[E0425]: cannot find value `tax` in this scope",
        "fatal: not a git repository",
        "E   assert 3 == 4",
        "bash: deploy: command not found",
        "Cart.cs(3,1): エラー CS1002: ; が必要です",
    ],
)
def test_line_that_names_the_cause_comes_first(line):
    output = f"İstanbul could not be cached\r\n\x1b[31mFAIL\x1b[0m cart\r\n{line}\r\n{line}\r\nDone"
    assert error_lines(output) == [" ".join(line.split()), "FAIL cart", "İstanbul could not be cached"]
    assert len(error_lines(output, Strength.FAILURE)) == 2


@pytest.mark.parametrize(
    "line",
    [
        *("", "0 errors, 0 failed", "Errors: 0", "compiled src/error.ts", "warning: cannot find a cache"),
        *("  ✓ shows an error", "tests/test_cart.py::test_failure PASSED", "    at fail (cart.js:3:1)"),
    ],
)
def test_harmless_line_is_no_error(line):
    assert error_lines(line) == []


def test_error_is_the_same_whatever_its_folders_line_numbers_and_addresses():
    here = r"C:\src\shop\cart.ts(3,14): error TS2304: no <Cart at 0x7f3a> after 1.5s"
    there = "/home/dev/shop/cart.ts(120,2): error TS2304: no <Cart at 0x11b0> after 30ms"
    assert normalised(here) == normalised(there) == "cart ts error ts2304 no cart at after"
    assert signature(here) == signature(there) != signature(there.replace("TS2304", "TS2305"))
