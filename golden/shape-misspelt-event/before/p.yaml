name: acme
hooks:
  - event: PreToolUs
    command: acme-hook
