rules:
  - id: git-discard
    verdikt: ask
