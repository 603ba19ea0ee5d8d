name: guard
description: Records what agents do and, in enforce mode, stops what they should not
agents: [claude, codex, crush, gemini, copilot, cursor, qwen, droid]
files: [hook.py]
vars:
  mode: {default: shadow, choices: [shadow, enforce]}
  # Claude Code's Interrupt event is recent, and older versions open a blocking dialog when they meet it.
  interrupt: {default: "off", choices: ["off", "on"]}
env:
  HOOKWRIGHT_HOME: "{{state}}"
on_failure:
  answer: ask
  when: {mode: enforce}
  reason: >
    hookwright's guard could not check this tool call. If this keeps happening, run `hookwright doctor` in a
    terminal. If hookwright or its Python is gone, install it again and run `hookwright install`, or switch the
    guard off by deleting {{dir}}/run.
hooks:
  - event:
      - SessionStart
      - UserPromptSubmit
      - PreToolUse
      - PostToolUse
      - PostToolUseFailure
      - PermissionDenied
      - Notification
      - SubagentStart
      - SubagentStop
      - Stop
      - StopFailure
    # A headless Claude Code fires StopFailure as it exits, and ends the hook before Python has started.
    command: &guard |
      [ {{event}} != StopFailure ] || trap '' TERM
      {{python}} -I -S {{dir}}/hook.py {{python_path}} {{mode}} {{agent}} {{event}}
    timeout: 10
  - event: PermissionRequest
    command: *guard
    timeout: 70 # a person has 60 seconds to answer in `hookwright live --approve`
  - event: SessionEnd
    command: *guard
    timeout: 3
  - event: Interrupt
    agents: [codex]
    command: *guard
    timeout: 3
  - event: Interrupt
    agents: [claude]
    when: {interrupt: "on"}
    command: *guard
    timeout: 3
primer: |
  ## The hookwright guard

  A hook checks tool calls in this project against a policy. If it refuses one, do what its reason says, or ask
  the user. Do not look for another way to the same end, and leave hook settings and `.hookwright` alone.
  `hookwright check 'COMMAND'` shows what the guard would say to a command, without running it.
note: |
  Mode: {{mode}}. Shadow only records; enforce also stops dangerous tool calls.
  The guard records prompts, tool calls, verdicts and closing messages, with
  secrets masked, in {{state}}/journal. Nothing leaves this machine.
