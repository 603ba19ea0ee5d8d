name: notes
only_if_env: NOTES
hooks:
  - event: Stop
    command: |
      mkdir -p "$NOTES"
      cat >> "$NOTES/turns"
