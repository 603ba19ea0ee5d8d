"""When `wait` is over."""

import time

import pytest
from hookwright.journal import writer
from hookwright.journal.reader import Journal
from hookwright.journal.record import Record
from hookwright.journal.views.waiting import STRAGGLERS, Waiter

NOW = 1_800_000_000
EVENTS = {
    "opens": {"event": "SessionStart"},
    "starts": {"event": "UserPromptSubmit"},
    "works": {"event": "PreToolUse"},
    "needs-approval": {"event": "PermissionRequest"},
    "stops": {"event": "Stop"},
    "asks": {"event": "Stop", "ending": "question"},
    "fails": {"event": "StopFailure"},
    "idles": {"event": "Notification", "detail": "idle_prompt"},
    "exits": {"event": "SessionEnd"},
}


def records(story, agent="claude"):
    """`A starts 3600, B stops`: a session, what it does, and how many seconds ago."""
    if not story:
        return
    for step in story.split(", "):
        session, what, *age = step.split()
        stamp = writer.timestamp(NOW - int(age[0] if age else 0))
        yield Record({"agent": agent, "session": session, "time": stamp} | EVENTS[what])


def outcomes(states, past, *polls, named=False):
    waiter = Waiter(states.split(), lambda session: session.id != "elsewhere", named)
    waiter.begin(records(past), NOW)
    found = []
    for number, poll in enumerate(polls):
        for record in records(poll):
            waiter.add(record)
        found.append(waiter.outcome(NOW, number * STRAGGLERS))
    return found


@pytest.mark.parametrize(
    ("states", "past", "polls", "outcome"),
    [
        ("done", "A starts", ["B starts, B stops", "A stops"], ("done", True)),
        ("done", "A starts", ["B starts, B fails", "A stops"], ("done", True)),
        ("done", "A starts, B starts", ["A stops", "B stops"], ("done", True)),
        ("done", "A starts, B starts", ["A stops", "A starts, B stops", "A stops"], ("done", True)),
        ("done", "A starts, B starts", ["A stops", "B asks"], ("question", False)),
        ("done", "A starts, B starts", ["A fails"], ("failed", False)),
        ("", "A starts, B starts", ["A fails", "B stops"], ("failed", True)),
        ("failed", "A starts, B starts", ["A stops", "B fails"], ("failed", True)),
        ("done", "A starts, elsewhere starts", ["A stops"], ("done", True)),
        ("done", "A opens, B starts", ["B stops"], ("done", True)),
        ("done", "A starts, A stops", ["", "A idles", "elsewhere stops", "A starts", "A stops"], ("done", True)),
        ("done", "A starts", ["A idles"], ("waiting", False)),
        # One that went silent long ago holds nothing up, unless it is heard again.
        ("done", "A starts 3600, B starts", ["B stops"], ("done", True)),
        ("done", "A starts 3600, B starts", ["A exits", "B stops"], ("done", True)),
        ("done", "A starts 3600, B starts", ["A works", "B stops", "A stops"], ("done", True)),
        # A long command explains the silence, and so does a request that nobody has answered yet.
        ("done", "A starts 1800, A works 1800, B starts", ["B stops", "A stops"], ("done", True)),
        ("done", "A starts 9000, A works 9000, B starts", ["B stops"], ("done", True)),
        ("approval", "A starts 1800, A needs-approval 1800", [""], ("approval", True)),
        ("approval", "A starts, B starts", ["A stops", "B needs-approval"], ("approval", True)),
        ("approval", "A starts, B starts", ["B needs-approval, B works"], ("approval", True)),
        ("approval", "A starts, A needs-approval", [""], ("approval", True)),
        ("approval", "", ["A starts", "A needs-approval"], ("approval", True)),
        ("approval", "A starts", ["B needs-approval", "A stops"], ("done", False)),
        # The clock was set back, before the start or after it.
        ("done", "A starts -3600, A stops -3600, A starts", ["", "A stops"], ("done", True)),
        ("done", "A starts", ["A stops 90000"], ("done", True)),
        ("failed", "A starts", ["A exits, A fails"], ("failed", True)),
        ("failed", "A starts", ["A exits", "A fails"], ("failed", True)),
        ("done", "A starts", ["A exits", ""], ("ended", False)),
        ("ended", "A starts, A stops", ["A exits"], ("ended", True)),
    ],
)
def test_it_is_over_at_the_last_poll_and_no_sooner(states, past, polls, outcome):
    assert outcomes(states, past, *polls) == [None] * (len(polls) - 1) + [outcome]


def test_a_named_session_is_awaited_however_silent_it_is():
    assert outcomes("done", "A1 stops, A2 starts 3600", "", "A2 stops", named=True) == [None, ("done", True)]


@pytest.mark.parametrize(("agent", "outcome"), [("crush", ("done", True)), ("codex", None)])
def test_silence_ends_only_the_turn_of_an_agent_that_reports_no_end(agent, outcome):
    waiter = Waiter(["done"], lambda _: True)
    waiter.begin([*records("A works", agent), *records("B starts")], NOW)
    waiter.add(*records("B stops"))
    assert (waiter.outcome(NOW, 0), waiter.outcome(NOW + 3600, 3600)) == (None, outcome)


def append(home, event, moment):
    writer.append(str(home.state), {"agent": "claude", "session": "s1", "event": event}, moment)


@pytest.mark.parametrize("step", [3600, writer.DAY])
@pytest.mark.parametrize("filters", [[], ["--session", "s1"]])
def test_an_old_turn_is_not_taken_for_the_new_one_after_the_clock_was_set_back(home, step, filters):
    now = time.time()
    for event, moment in (("UserPromptSubmit", now + step), ("Stop", now + step), ("UserPromptSubmit", now)):
        append(home, event, moment)
    assert "s1 (working)" in home.run("wait", "done", *filters, "--timeout", "0.2", code=1).stderr


def test_following_yields_what_is_appended_whatever_the_clock_says(home, monkeypatch):
    now, journal = time.time(), Journal(home.state)
    append(home, "Stop", now - 5 * writer.DAY)
    journal.skip_days_before(writer.timestamp(now - writer.DAY))
    monkeypatch.setattr(time, "time", lambda: now - 5 * writer.DAY)
    append(home, "UserPromptSubmit", time.time() - 1)
    assert [record.event for record in journal.news()] == ["UserPromptSubmit"]


def test_a_failure_that_trails_the_sessions_end_is_what_wait_prints(home):
    for event in ("UserPromptSubmit", "SessionEnd", "StopFailure"):
        append(home, event, time.time())
    assert home.run("wait", "failed", "--session", "s1").stdout == "failed\n"
