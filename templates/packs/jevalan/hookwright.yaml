name: jevalan
description: Checks tool calls with jevalan
agents: [claude, codex, crush]
requires: jevalan
vars: {mode: shadow}
hooks:
  - event: PreToolUse
    agents: [claude, codex]
    matcher: "*"
    command: jevalan hook claude-code --mode {{mode}}
  - event: PreToolUse
    agents: [crush]
    matcher: ^(bash|edit|write|multiedit)$
    timeout: 8
    command: jevalan hook run --client crush --dialect crush --mode {{mode}}
note: |
  Keep `jevalan serve` running: without it, enforce mode asks about every call.
  Its daemon sends tool input, unredacted, to whichever backend you have set.
