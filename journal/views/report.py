"""Counts verdicts and latency. What it keeps does not grow with the number or the size of the records."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...common.text import count, one_line
from ...common.values import Object
from ..record import NO_ANSWER, VERDICTS, Record, day_of
from ..scrub import rescrubbed
from .timeline import RecordedCall

EXAMPLES = 5  # for each rule


class Tally:
    def __init__(self) -> None:
        self.first = ""
        self.last = ""
        self.verdicts = Counter[str]()
        self.by_tool = defaultdict[str, Counter[str]](Counter)
        self.by_rule = Counter[tuple[str, str]]()  # rule and verdict
        self.let_through = Counter[tuple[str, str]]()  # likewise, in shadow mode
        self.reasons: dict[str, str] = {}
        self.examples: dict[str, list[str]] = {}
        self._latencies = Counter[float]()
        self._tried: set[tuple[str, str]] = set()  # as examples

    def add(self, record: Record) -> None:
        if record.verdict not in VERDICTS:
            return
        if record.replaces:
            self._take_back(record.replaces)
        self.first = self.first or record.time
        self.last = record.time
        self.verdicts[record.verdict] += 1
        self.by_tool[record.tool][record.verdict] += 1
        if record.ms:
            self._latencies[round(record.ms, 1)] += 1
        if record.verdict != "allow":
            self._add_objection(record)

    def _add_objection(self, record: Record) -> None:
        self.by_rule[record.rule, record.verdict] += 1
        if not record.stopped:
            self.let_through[record.rule, record.verdict] += 1
        reason = record.reason
        if record.rule == NO_ANSWER:  # the details of a call that could not be checked may name the user's files
            reason = reason.partition(":")[0]
        self.reasons[record.rule] = reason
        self._keep_example(record)

    def _keep_example(self, record: Record) -> None:
        examples = self.examples.setdefault(record.rule, [])
        if len(examples) >= EXAMPLES:
            return
        candidate = record.rule, RecordedCall(record).summary
        if candidate in self._tried:
            return
        self._tried.add(candidate)
        example = one_line(RecordedCall(rescrubbed(record)).summary, 200)
        if example and example not in examples:
            examples.append(example)

    def _take_back(self, record: Record) -> None:
        if record.verdict not in VERDICTS or record.tool not in self.by_tool:
            return
        # Subtracting a Counter also drops the keys that reach zero.
        self.verdicts -= Counter([record.verdict])
        self.by_tool[record.tool] -= Counter([record.verdict])
        self.by_rule -= Counter([(record.rule, record.verdict)])
        if not record.stopped:
            self.let_through -= Counter([(record.rule, record.verdict)])
        if record.ms:
            self._latencies[round(record.ms, 1)] -= 1

    def latency(self, percentile: int) -> float | None:
        rank = self._latencies.total() * percentile / 100
        for milliseconds, times in sorted(self._latencies.items()):
            rank -= times
            if rank <= 0:
                return milliseconds
        return None

    def as_json(self, with_inputs: bool) -> Object:
        rules: list[Object] = []
        for (rule, verdict), calls in self.by_rule.most_common():
            row: Object = {
                "rule": rule,
                "verdict": verdict,
                "calls": calls,
                "let_through": self.let_through[rule, verdict],
                "reason": self.reasons[rule],
            }
            if with_inputs:
                row["examples"] = self.examples[rule]
            rules.append(row)
        return {
            "from": self.first or None,
            "to": self.last or None,
            "calls": self.verdicts.total(),
            "verdicts": _of_each_verdict(self.verdicts),
            "tools": {tool: _of_each_verdict(calls) for tool, calls in self.by_tool.items()},
            "rules": rules,
            "latency_ms": {"p50": self.latency(50), "p95": self.latency(95)},
        }


def _of_each_verdict(calls: Counter[str]) -> dict[str, int]:
    return {verdict: calls[verdict] for verdict in VERDICTS}


def markdown(tally: Tally, with_inputs: bool) -> Iterator[str]:
    yield from ("# Guard report", "")
    if not tally.verdicts:
        yield "No tool calls were recorded in this time."
        return
    totals = ", ".join(f"{tally.verdicts[verdict]:,} {verdict}" for verdict in VERDICTS)
    days = f"from {_text(day_of(tally.first))} to {_text(day_of(tally.last))}"
    yield f"{count(tally.verdicts.total(), 'tool call')} {days}: {totals}."
    if tally.latency(50):
        yield f"Latency: p50 {tally.latency(50):g} ms, p95 {tally.latency(95):g} ms."
    yield from _tool_table(tally)
    yield from _rule_tables(tally)
    if with_inputs:
        examples = [(rule, text) for rule, texts in tally.examples.items() for text in texts]
        yield from _table("Examples", ("Rule", "Input"), examples)


def _tool_table(tally: Tally) -> Iterator[str]:
    busiest_first = sorted(tally.by_tool.items(), key=lambda item: -item[1].total())
    rows = [(tool, *_of_each_verdict(calls).values()) for tool, calls in busiest_first]
    yield from _table("Verdicts by tool", ("Tool", *VERDICTS), rows)


def _rule_tables(tally: Tally) -> Iterator[str]:
    rules = [(rule, verdict, calls) for (rule, verdict), calls in tally.by_rule.most_common()]
    yield from _table("Verdicts by rule", ("Rule", "Verdict", "Calls"), rules)
    asked = [(rule, calls, tally.reasons[rule]) for rule, verdict, calls in rules if verdict == "ask"]
    yield from _table("Why it asked", ("Rule", "Calls", "Reason"), asked)
    let_through = tally.let_through.most_common()
    shadowed = [(rule, verdict, calls, tally.reasons[rule]) for (rule, verdict), calls in let_through if calls]
    yield from _table("What enforce would have stopped", ("Rule", "Verdict", "Calls", "Reason"), shadowed)


def _table(title: str, header: tuple[str, ...], rows: Sequence[tuple[str | int, ...]]) -> Iterator[str]:
    yield from ("", f"## {title}", "")
    if not rows:
        yield "Nothing."
        return
    yield f"| {' | '.join(header)} |"
    yield "|" + "".join("--:|" if isinstance(cell, int) else "---|" for cell in rows[0])
    for row in rows:
        yield f"| {' | '.join(map(_cell, row))} |"


def _cell(value: str | int) -> str:
    return f"{value:,}" if isinstance(value, int) else _text(value)


def _text(text: str) -> str:
    """Recorded text, with nothing left that Markdown or HTML would act on."""
    escaped = re.sub(r"[\\`*\[\]|~$@#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text, 500))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") or "-"
