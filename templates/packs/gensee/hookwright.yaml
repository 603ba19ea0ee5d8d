name: gensee
description: Sends prompts, tool calls and turn endings to gensee
requires: gensee
vars: {GENSEE_HOME: ~/.gensee}
env: {GENSEE_HOME: "{{GENSEE_HOME}}"}
hooks:
  - event: [UserPromptSubmit, PreToolUse, PostToolUse, Stop]
    agents: [claude]
    command: gensee hook claude-code
  # `hook claude-code` answers a harmless call with `allow`, which Codex reports as a failed hook.
  - event: [UserPromptSubmit, PreToolUse, PermissionRequest, PostToolUse, Stop]
    agents: [codex]
    command: gensee hook codex
    timeout: 30
