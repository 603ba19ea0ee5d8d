"""Explain why a hook does not fire, whoever installed it, and mend what can be mended.

Examples:
  hookwright doctor
  hookwright doctor --fix       tick the fixes that you want
  hookwright doctor --fix -y    apply only those that are certain
  hookwright doctor --strict    exit 1 on warnings too
"""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace
from collections import Counter

from ... import agents
from ...common.machine import Machine
from ...common.text import count, listing, one_line
from ...common.values import Object
from ...doctor import Finding, examine, plan_fixes
from ...doctor.findings import LEVELS
from ...installer.plan.draft import Draft
from ...installer.state.receipts import all_receipts
from ...journal.reader import Journal, moment_of
from ..ui import output, plans

_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "cyan"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--fix", action="store_true", help="mend what can be mended; `restore` undoes it")
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    plans.add_change_options(parser)


def run(args: Namespace) -> int:
    machine = Machine.detect()
    findings = examine(machine=machine)
    extra: Object = {}
    code = 0
    if args.fix:
        ticking = output.on_terminal() and not (args.yes or args.json or args.dry_run)
        chosen = _tick(findings, machine) if ticking else [finding for finding in findings if finding.certain]
        result, code = plans.attempt(plan_fixes(chosen, machine=machine), args)
        extra = plans.as_json(result)
        findings = findings if result.backup is None else examine(machine=machine)
        if not args.json:
            output.say()
    if args.json:
        output.json({"findings": [*map(_as_json, findings)], **extra})
    else:
        _show(findings, machine)
    failing = ("error", "warning") if args.strict else ("error",)
    if code == 0 and any(finding.level in failing for finding in findings):
        return 1
    return code


def _as_json(finding: Finding) -> Object:
    fields = {
        key: getattr(finding, key) for key in ("code", "level", "agent", "file", "line", "message", "fix", "event")
    }
    repair = finding.repair and ("certain" if finding.certain else "ticked")
    return fields | {"file": finding.file and str(finding.file), "repair": repair}


def _alike(findings: list[Finding]) -> list[list[Finding]]:
    """Findings that differ only in their line are shown as one."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.code, finding.file, finding.message, finding.certain), []).append(finding)
    return list(groups.values())


def _place(group: list[Finding], machine: Machine) -> str:
    first = group[0]
    place = machine.show(first.file) if first.file else ""
    if first.file and first.line:
        place += f":{first.line}"
    events = list(dict.fromkeys(finding.event for finding in group if finding.event))
    other_lines = list(dict.fromkeys(str(finding.line) for finding in group if finding.line != first.line))
    if len(other_lines) > 6:
        other_lines[6:] = ["…"]
    details = [count(len(group), "hook") if len(events) > 3 else ", ".join(events)]
    if other_lines:
        details.append(f"also line {', '.join(other_lines)}")
    return f"{place} ({'; '.join(filter(None, details))})" if any(details) else place


def _show(findings: list[Finding], machine: Machine) -> None:
    for group in _alike(findings):
        first = group[0]
        output.say(
            (first.level, _STYLES[first.level]), " ", (first.code, "bold"), f"  {_place(group, machine)}".rstrip()
        )
        output.say("  ", first.message)
        output.say(("  fix: ", "dim"), first.fix)
        output.say()
    levels = Counter(finding.level for finding in findings)
    if levels["error"] or levels["warning"]:
        summary = listing(count(levels[level], level) for level in LEVELS if levels[level])
        mendable = len([finding for finding in findings if finding.repair])
        offer = f" `hookwright doctor --fix` offers to mend {mendable:,}." if mendable else ""
        output.say(f"{summary}.", offer)
    else:
        output.say(
            ("All clear:", "bold green"),
            " no errors or warnings." if findings else " nothing keeps a hook from firing.",
        )
        _show_activity(machine)


def _show_activity(machine: Machine) -> None:
    guards = [receipt for receipt in all_receipts(Draft(machine)) if receipt.key.name == "guard"]
    names = list(dict.fromkeys(name for receipt in guards for name in receipt.agents))
    seen = Journal(machine.state).last_seen(names)
    for name in names:
        when = "has not fired lately"
        if name in seen:
            when = f"last fired {output.age(time.time() - moment_of(seen[name]))} ago"
        output.say(f"  The guard {when} in {agents.get(name).title}.")


def _tick(findings: list[Finding], machine: Machine) -> list[Finding]:
    import questionary

    groups = _alike([finding for finding in findings if finding.repair])
    choices = [
        questionary.Choice(
            one_line(f"{first.repair.label}: {first.code} at {_place(group, machine)}", 200),
            index,
            checked=first.certain,
        )
        for index, group in enumerate(groups)
        if (first := group[0]).repair
    ]
    if not choices:
        return []
    _show([finding for group in groups for finding in group], machine)
    ticked: list[int] = questionary.checkbox(
        "Which fixes do you want? The certain ones are ticked.", choices
    ).unsafe_ask()
    return [finding for index in ticked for finding in groups[index]]
