"""Counts verdicts and latency. What it keeps does not grow with the number or the size of the records."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...common.text import count, one_line
from ...common.values import Object
from ..record import Record
from ..scrub import rescrubbed
from .timeline import RecordedCall

VERDICTS = ("allow", "ask", "deny")
EXAMPLES = 5  # for each rule


class Tally:
    def __init__(self) -> None:
        self.first = self.last = ""
        self.verdicts = Counter[str]()
        self.by_tool: dict[str, Counter[str]] = {}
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
        self.first, self.last = self.first or record.time, record.time
        self.verdicts[record.verdict] += 1
        (self.by_tool.get(record.tool) or self.by_tool.setdefault(record.tool, Counter()))[record.verdict] += 1
        if record.ms:
            self._latencies[round(record.ms, 1)] += 1
        if record.verdict != "allow":
            self.by_rule[record.rule, record.verdict] += 1
            if not record.stopped:
                self.let_through[record.rule, record.verdict] += 1
            # The details of a call that could not be checked may name the user's files.
            self.reasons[record.rule] = record.reason.partition(":")[0] if record.rule == "no-answer" else record.reason
            self._keep_example(record)

    def _keep_example(self, record: Record) -> None:
        examples = self.examples.setdefault(record.rule, [])
        if len(examples) >= EXAMPLES or (record.rule, summary := RecordedCall(record).summary) in self._tried:
            return
        self._tried.add((record.rule, summary))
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
        rules = [
            {"rule": rule, "verdict": verdict, "calls": calls, "let_through": self.let_through[rule, verdict]}
            | {"reason": self.reasons[rule]}
            | ({"examples": self.examples[rule]} if with_inputs else {})
            for (rule, verdict), calls in self.by_rule.most_common()
        ]
        return {
            "from": self.first or None,
            "to": self.last or None,
            "calls": self.verdicts.total(),
            "verdicts": {verdict: self.verdicts[verdict] for verdict in VERDICTS},
            "tools": {tool: {verdict: tally[verdict] for verdict in VERDICTS} for tool, tally in self.by_tool.items()},
            "rules": rules,
            "latency_ms": {"p50": self.latency(50), "p95": self.latency(95)},
        }


def markdown(tally: Tally, with_inputs: bool) -> Iterator[str]:
    yield from ("# Guard report", "")
    if not tally.verdicts:
        yield "No tool calls were recorded in this time."
        return
    totals = ", ".join(f"{tally.verdicts[verdict]:,} {verdict}" for verdict in VERDICTS)
    days = f"from {_text(tally.first[:10])} to {_text(tally.last[:10])}"
    yield f"{count(tally.verdicts.total(), 'tool call')} {days}: {totals}."
    if tally.latency(50):
        yield f"Latency: p50 {tally.latency(50):g} ms, p95 {tally.latency(95):g} ms."
    tools = sorted(tally.by_tool.items(), key=lambda item: -item[1].total())
    yield from _table(
        "Verdicts by tool", ("Tool", *VERDICTS), [(tool, *map(n.__getitem__, VERDICTS)) for tool, n in tools]
    )
    rules = tally.by_rule.most_common()
    yield from _table("Verdicts by rule", ("Rule", "Verdict", "Calls"), [(*key, calls) for key, calls in rules])
    asked = [(rule, calls, tally.reasons[rule]) for (rule, verdict), calls in rules if verdict == "ask"]
    yield from _table("Why it asked", ("Rule", "Calls", "Reason"), asked)
    shadowed = [(*key, calls, tally.reasons[key[0]]) for key, calls in tally.let_through.most_common() if calls]
    yield from _table("What enforce would have stopped", ("Rule", "Verdict", "Calls", "Reason"), shadowed)
    if with_inputs:
        yield from _table(
            "Examples", ("Rule", "Input"), [(r, text) for r, texts in tally.examples.items() for text in texts]
        )


def _table(title: str, header: tuple[str, ...], rows: Sequence[tuple[object, ...]]) -> Iterator[str]:
    yield from ("", f"## {title}", "")
    if not rows:
        yield "Nothing."
        return
    yield f"| {' | '.join(header)} |"
    yield "|" + "".join("--:|" if isinstance(cell, int) else "---|" for cell in rows[0])
    for row in rows:
        yield f"| {' | '.join(f'{cell:,}' if isinstance(cell, int) else _text(str(cell)) for cell in row)} |"


def _text(text: str) -> str:
    """Recorded text, with nothing left that Markdown or HTML would act on."""
    escaped = re.sub(r"[\\`*\[\]|~$@#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text, 500))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") or "-"
