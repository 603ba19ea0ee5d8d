rules:
  - id: git-discard
    enabled: false
