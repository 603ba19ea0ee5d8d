"""How a turn's closing message is read."""

import json

import pytest
from hookwright.journal.views.endings import ending_of
from support import ROOT


def test_closing_messages_are_read_right_nine_times_in_ten():
    cases = [json.loads(line) for line in (ROOT / "tests/data/endings.jsonl").read_text().splitlines()]
    right = [case for case in cases if ending_of(case["text"]) == case["label"]]
    assert len(right) >= 0.9 * len(cases) > 100


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("Fixed `x ? a : b`; see https://example.com/?q=1 and\n```\nok?\n```", "done"),
        ('The dialog now says "Delete this file?" first.', "done"),
        ("Why did it fail? The cache was stale. Anything else I can help with?", "done"),
        ("All green. Let me know if you want more.", "done"),
        ("测试已通过。要部署到哪个环境？", "question"),
        ("هل أحذف الملف القديم؟", "question"),
        ("I can't continue until you unlock the key.", "waiting"),
        ("", "done"),
    ],
)
def test_what_counts_as_a_question(text, ending):
    assert ending_of(text) == ending
