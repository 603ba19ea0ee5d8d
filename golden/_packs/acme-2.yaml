name: acme
hooks:
  - event: PreToolUse
    matcher: Bash|Edit
    command: acme-hook --lax
    timeout: 20
primer: |
  Run `acme why` when a command is refused.
