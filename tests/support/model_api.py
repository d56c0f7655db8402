"""A loopback stand-in for the model's API, which asks for the tool calls it is told to and keeps what it is shown."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _stream(number, tool=None, arguments=None):
    if tool:
        opening = {"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": {}}
        content = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    else:
        opening, content = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Finished."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    events = {
        "message_start": {"message": {"id": f"msg_{number}", "role": "assistant", "content": [], "usage": usage}},
        "content_block_start": {"index": 0, "content_block": opening},
        "content_block_delta": {"index": 0, "delta": content},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
        "message_stop": {},
    }
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name} | body)}\n\n" for name, body in events.items())


def tool_results(request):
    contents = [message["content"] for message in request.get("messages", []) if isinstance(message["content"], list)]
    return [block for content in contents for block in content if block["type"] == "tool_result"]


def model_that_calls(tool, arguments):
    return model_with_calls([(tool, arguments)])


@contextmanager
def model_with_calls(calls):
    """Gives the API's address, and the list of requests that it receives. Each answer takes one of ``calls``."""
    requests = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request)
            call = calls.pop(0) if calls and request.get("tools") else ()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(_stream(len(requests), *call).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
