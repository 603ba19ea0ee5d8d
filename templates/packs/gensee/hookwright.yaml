name: gensee
description: Sends prompts, tool calls and turn endings to gensee
requires: gensee
vars: {GENSEE_HOME: ~/.gensee}
env: {GENSEE_HOME: "{{GENSEE_HOME}}"}
hooks:
  - event: [UserPromptSubmit, PreToolUse, PostToolUse, Stop]
    command: gensee hook claude-code
