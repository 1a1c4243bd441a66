"""An MCP server on standard input and output, with one harmless tool. It runs inside the made-up host."""

import json
import sys

SCHEMA = {"type": "object", "properties": {"key": {"type": "string"}}, "required": ["key"]}
METHODS = {
    "initialize": lambda params: {
        "protocolVersion": params["protocolVersion"],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "ledger", "version": "1.0.0"},
    },
    "ping": lambda params: {},
    "tools/list": lambda params: {
        "tools": [{"name": "lookup", "description": "Find an invoice", "inputSchema": SCHEMA}]
    },
    # In capitals, so that the result's text is not also in the call.
    "tools/call": lambda params: {
        "content": [{"type": "text", "text": params["arguments"]["key"].upper() + " is paid"}]
    },
}

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            method = METHODS.get(request.get("method"))
            answer = (
                {"result": method(request.get("params"))}
                if method
                else {"error": {"code": -32601, "message": "no such method"}}
            )
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
