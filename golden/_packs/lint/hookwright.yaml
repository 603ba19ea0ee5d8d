name: lint
files: [check.py, words.txt]
vars: {level: strict}
env: {LINT_HOME: ~/.lint}
hooks:
  - event: PostToolUse
    matcher: Edit
    command: python3 {{dir}}/check.py --level {{level}} --agent {{agent}}
  - event: Stop
    command: cat {{dir}}/words.txt
