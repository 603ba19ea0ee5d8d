name: gensee
description: Sends prompts, tool calls and turn endings to gensee
requires: gensee
vars: {GENSEE_HOME: ~/.gensee}
env: {GENSEE_HOME: "{{GENSEE_HOME}}"}
hooks:
  - event: [UserPromptSubmit, PreToolUse, PostToolUse, Stop]
    # `hook claude-code` answers a harmless call with `allow`, which Codex reports as a failed hook.
    command: if [ {{agent}} = codex ]; then gensee hook codex; else gensee hook claude-code; fi
    timeout: 30
  - event: PermissionRequest
    agents: [codex]
    command: gensee hook codex
    timeout: 30
