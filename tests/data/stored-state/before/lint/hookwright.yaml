name: lint
files: [check.sh, words.txt]
vars: {level: strict}
hooks:
  - event: PostToolUse
    matcher: Edit
    command: "{{dir}}/check.sh {{level}}"
  - event: Stop
    agents: [claude]
    type: prompt
    prompt: Is the spelling right?
primer: |
  Spelling is checked at the level {{level}}.
