#!/bin/sh
# Uses hookwright as a person would, in an empty /home/user. tests/test_stored_state.py says where this was run.
set -eu
cp -R "$(dirname "$0")/before/." "$HOME"
cd "$HOME/shop"
git init -q

hookwright install guard --mode enforce --agent claude --agent codex
hookwright install ~/lint --set level=lax --primers
hookwright install ~/bell.json --agent claude
hookwright install ~/lint --scope project --set level=picky --agent claude

cat >~/.hookwright/policy.yaml <<'POLICY'
rules:
  - id: no-deploy
    verdict: deny
    reason: Deploys go through CI.
    commands: [make deploy]
POLICY

send() { # AGENT EVENT FIELDS
    printf '{"session_id": "%s-1", "transcript_path": "t", "cwd": "%s", "hook_event_name": "%s", %s}' \
        "$1" "$PWD" "$2" "$3" | ~/.hookwright/packs/guard/run "$1" "$2"
}
bash_call() { # ID COMMAND
    printf '"tool_name": "Bash", "tool_use_id": "%s", "tool_input": {"command": "%s"}' "$1" "$2"
}
send claude SessionStart '"source": "startup"'
send claude UserPromptSubmit '"prompt": "Ship the new basket"'
send claude PreToolUse "$(bash_call call-1 'make test')"
send claude PostToolUse "$(bash_call call-1 'make test')"
send claude PreToolUse "$(bash_call call-2 'make deploy')"
send claude Stop '"last_assistant_message": "The tests pass, and CI will deploy."'
send codex UserPromptSubmit '"prompt": "Start over"'
send codex PreToolUse "$(bash_call call-3 'git reset --hard')"
send codex Stop '"last_assistant_message": "I left your changes alone."'

hookwright fixtures --out ~/fixtures
