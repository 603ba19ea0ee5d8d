name: note
hooks:
  - event: [Notification, Stop]
    command: echo hi
