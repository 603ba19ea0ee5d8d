name: web
hooks:
  - event: Stop
    type: http
    url: http://localhost:8000/stop
  - event: Stop
    command: notify
    args: ["turn ended"]
