name: everywhere
agents: [claude, codex, crush, gemini, copilot, cursor, qwen, droid]
hooks:
  - event: PreToolUse
    matcher: Bash|Write
    command: acme-hook --agent {{agent}}
    timeout: 10
  - event: [UserPromptSubmit, Stop]
    command: acme-log {{project}}
primer: Acme checks commands here.
