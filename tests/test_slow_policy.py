"""No policy of a project can delay the user's denials, and a large one comes to work."""

import os
import shutil
import sys

import pytest
from support import ROOT, decision, eventually

POLICY = "project/.hookwright/policy.yaml"
RULE = "  - {{id: r{0}, verdict: deny, reason: Not here., commands: [tool{0} run], paths: [data/{0}]}}\n"
LARGE = "rules:\n" + "".join(map(RULE.format, range(10_000)))


@pytest.fixture(autouse=True)
def enforcing(home):
    home.project()
    home.run("install", "--mode", "enforce", "--agent", "claude")


def test_a_large_policy_delays_no_denial_and_ends_up_working(home):
    home.write(POLICY, LARGE)
    assert decision(home.bash("git reset --hard")) == "deny"
    eventually(lambda: decision(home.bash("tool9999 run")) == "deny", seconds=120)
    assert decision(home.bash("touch data/9999")) == "deny"
    assert home.bash("touch a.txt") is None


def test_a_large_broken_policy_ends_up_named(home):
    home.write(POLICY, LARGE + "  - {id: last}\n")
    assert decision(home.bash("git reset --hard")) == "deny"
    eventually(lambda: "policy.yaml:10002" in str(home.bash("ls")), seconds=120)


def test_an_endless_regular_expression_delays_no_denial(home):
    slow = "  - {id: slow, verdict: deny, reason: y, commands: '*', text: '(a+)+b'}\n"
    home.write(POLICY, "rules:\n" + slow + RULE.format(1))
    endless = "echo " + "a" * 60
    assert decision(home.bash(f"{endless}; git reset --hard")) == "deny"
    assert decision(home.bash(f"{endless}; tool1 run")) == "deny"
    assert decision(home.bash(endless)) == "ask"


def test_the_cache_does_not_outlive_the_code_that_made_it(home):
    for folder in ("guard", "agents", "shell", "common", "templates"):
        shutil.copytree(ROOT / folder, home / "site/hookwright" / folder, ignore=shutil.ignore_patterns("__pycache__"))
    code = f"from hookwright.guard.policy.load import *; print(load_policy('{home.state}', None, cache=True).keep_days)"
    argv = [sys.executable, "-SBc", code]
    env = {"PYTHONPATH": os.pathsep.join([str(home / "site"), *sys.path])}
    assert home.call(argv, env=env).stdout == "None\n"
    parser = home / "site/hookwright/guard/policy/parse.py"
    parser.write_text(parser.read_text().replace('data.get("keep_days")\n', "7\n"))
    assert home.call(argv, env=env).stdout == "7\n"
