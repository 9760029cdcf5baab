"""A loopback server that speaks one provider's protocol and answers from a script."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jsonschema

CACHED, THOUGHT = 1024, 20


class RefusalError(Exception):
    """Raised by a rule or a script. Its arguments are the status, the body and perhaps headers."""


@dataclass
class Asked:
    """What a request holds, whichever provider's it is."""

    static: str
    text: str
    schema: dict | None
    cap: int | None
    marked: bool = False
    tool: str | None = None
    body: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


@dataclass
class Ended:
    """An answer's text, and how it ends: `stop`, `capped` or `filtered`."""

    text: str
    how: str = "stop"


def completed(value, schema):
    """The value with null or [] for each key that it leaves out, as a grammar would force."""
    for branch in schema.get("anyOf", ()):
        if jsonschema.Draft202012Validator(branch).is_valid(whole := completed(value, branch)):
            return whole
    if isinstance(value, list) and "items" in schema:
        return [completed(item, schema["items"]) for item in value]
    if not (isinstance(value, dict) and "properties" in schema):
        return value
    blank = {key: [] if inner.get("type") == "array" else None for key, inner in schema["properties"].items()}
    return {key: completed(item, schema["properties"].get(key, {})) for key, item in (blank | value).items()}


class Server(ThreadingHTTPServer):
    """`script` is a list of answers, or a function of what was asked. A dict must fit the schema that was sent."""

    request_queue_size = 64

    def __init__(self, provider):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.provider, self.url = provider, f"http://127.0.0.1:{self.server_port}"
        self.script, self.asked, self.broken_rules = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def mistake(self, what):
        self.broken_rules.append(what)
        return self.provider.errors()["key"]

    def respond(self, path, body, headers):
        try:
            asked = self.provider.read(path, body)
        except RefusalError as refusal:
            self.broken_rules.append(refusal.args)
            raise
        asked.body, asked.headers = body, headers
        self.asked.append(asked)
        if not self.script:
            raise self.mistake(f"No answer is left for: {asked.static[:60]} ... {asked.text[-300:]}")
        answer = self.script(asked) if callable(self.script) else self.script.pop(0)
        if isinstance(answer, RefusalError):
            raise answer
        if isinstance(answer, dict):
            answer = completed(answer, asked.schema or {})
            if not jsonschema.Draft202012Validator(asked.schema or {}).is_valid(answer):
                raise self.mistake(f"The schema does not allow {answer}")
            answer = Ended(json.dumps(answer))
        return self.provider.write(answer, asked)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        sent, headers = {name.lower(): value for name, value in self.headers.items()}, [{}]
        try:
            status, answer = 200, self.server.respond(self.path, body, sent)
        except RefusalError as refusal:
            status, answer, *headers = (*refusal.args, {})
        data = json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **headers[0],
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args): ...
