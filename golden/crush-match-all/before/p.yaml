name: all
agents: [crush]
hooks:
  - event: PreToolUse
    matcher: "*"
    command: acme-hook "it's $5"
    timeout: 1.5
