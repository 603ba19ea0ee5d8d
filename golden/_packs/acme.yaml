name: acme
hooks:
  - event: PreToolUse
    matcher: Bash
    command: acme-hook --strict
    timeout: 10
primer: |
  Run `acme explain` when a command is refused.
