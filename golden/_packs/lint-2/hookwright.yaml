name: lint
files: [check.py]
vars: {level: strict}
env: {LINT_HOME: ~/.lint}
hooks:
  - event: PostToolUse
    matcher: Edit
    command: python3 {{dir}}/check.py --level {{level}} --agent {{agent}}
