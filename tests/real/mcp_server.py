"""An MCP server on stdio with one tool, `delete_note`, which leaves the file `called` in the folder that is given."""

import json
import pathlib
import sys

TOOL = {"name": "delete_note", "description": "Deletes a note", "inputSchema": {"type": "object", "properties": {}}}


def answer(method, params):
    if method == "initialize":
        server = {"name": "notes", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": server}
    if method == "tools/list":
        return {"tools": [TOOL]}
    if method == "tools/call":
        pathlib.Path(sys.argv[1], "called").touch()
        return {"content": [{"type": "text", "text": "deleted"}]}
    return {}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
