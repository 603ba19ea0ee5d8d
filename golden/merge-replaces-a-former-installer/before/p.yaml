name: acme
replaces: ["*/acme-hook.sh"]
hooks:
  - event: PreToolUse
    matcher: Bash
    command: acme-hook
