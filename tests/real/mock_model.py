"""A model on loopback that asks for one shell command and then ends the turn, in four APIs."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockModel(ThreadingHTTPServer):
    def __init__(self, tool, arguments, closing, status):
        super().__init__(("127.0.0.1", 0), Handler)
        self.tool = tool
        self.arguments = arguments
        self.closing = closing
        self.status = status
        self.tool_result = None  # what the agent told the model about the call
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def wants_call(self, request, results):
        if results:
            self.tool_result = json.dumps(results[0])
        return not results and bool(request.get("tools"))

    def anthropic(self, request):
        blocks = [block for m in request["messages"] if isinstance(m["content"], list) for block in m["content"]]
        call = self.wants_call(request, [block for block in blocks if block["type"] == "tool_result"])
        if call:
            block = {"type": "tool_use", "id": "toolu_1", "name": self.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(self.arguments)}
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": self.closing}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": f"msg_{call}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "usage": usage,
        }
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]

    def responses(self, request):
        if self.wants_call(request, [item for item in request["input"] if item.get("type", "").endswith("_output")]):
            item = {
                "type": "function_call",
                "call_id": "call_1",
                "name": self.tool,
                "arguments": json.dumps(self.arguments),
            }
        else:
            item = {
                "type": "message",
                "role": "assistant",
                "id": "m",
                "content": [{"type": "output_text", "text": self.closing}],
            }
        return [
            {"type": "response.created", "response": {"id": "r"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "r"}},
        ]

    def gemini(self, request):
        parts = [part for message in request["contents"] for part in message["parts"]]
        call = self.wants_call(request, [part for part in parts if "functionResponse" in part])
        part = {"functionCall": {"name": self.tool, "args": self.arguments}} if call else {"text": self.closing}
        usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
        return [
            {
                "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
                "usageMetadata": usage,
            }
        ]

    def chat(self, request):
        message = {"role": "assistant", "content": self.closing}
        finish = "stop"
        if self.wants_call(request, [m for m in request["messages"] if m["role"] == "tool"]):
            function = {"name": self.tool, "arguments": json.dumps(self.arguments)}
            call = {"index": 0, "id": "call_1", "type": "function", "function": function}
            message = {"role": "assistant", "tool_calls": [call]}
            finish = "tool_calls"
        base = {
            "id": "c",
            "created": 0,
            "model": request["model"],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }
        if not request.get("stream"):
            return [
                base
                | {"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": finish}]}
            ]
        choices = [
            {"index": 0, "delta": message, "finish_reason": None},
            {"index": 0, "delta": {}, "finish_reason": finish},
        ]
        return [*(base | {"object": "chat.completion.chunk", "choices": [choice]} for choice in choices), "[DONE]"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send("application/json", '{"object": "list", "data": []}')

    def do_POST(self):
        model = self.server
        path = self.path.partition("?")[0]
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        apis = {
            "/messages": model.anthropic,
            "/responses": model.responses,
            "Content": model.gemini,
            "/completions": model.chat,
        }
        api = next((api for ending, api in apis.items() if path.endswith(ending)), None)
        if api is None or model.status != 200:
            error = {"type": "error", "error": {"type": "api_error", "message": "mock failure"}}
            self.send("application/json", json.dumps(error), model.status if api else 404)
        elif request.get("stream") or "stream" in path:
            self.send("text/event-stream", "".join(map(server_sent, api(request))))
        else:
            self.send("application/json", json.dumps(api(request)[0]))

    def send(self, content_type, text, status=200):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
