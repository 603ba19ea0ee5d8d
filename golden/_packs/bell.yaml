name: bell
hooks:
  - event: [PreToolUse, Stop]
    command: echo ding
primer: A bell rings after each turn.
