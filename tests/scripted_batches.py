"""The scripted server, with OpenAI's Files and Batch APIs.

A batch is in progress when it is first looked at, and ends at the next look: as `ends` says, with
each line answered by the script of `say`, or by `lines`.
"""

import json
import re
import time
from email.parser import BytesParser
from urllib.parse import urlsplit

from scripted import Request, Response, ScriptedServer, _Handler, failure


def as_json(value):
    return Response(json.dumps(value).encode())


class BatchServer(ScriptedServer):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _BatchHandler
        self.files, self.batches = {}, {}
        self.uploaded, self.calls = [], []
        """Each upload's lines; and each call to these APIs, with its headers."""
        self.ends = ["completed"]
        """The status, or the error code of a failure. The last is that of every further batch."""
        self.lines = lambda number, request: self._answer_line(request)
        """A Response, or None for a request that is not taken up."""
        self.before, self.after = {}, {}
        """By a call's name, a function to run. A Response that it returns is sent in its place."""

    def serve(self, method, path, headers, body):
        for name, pattern in _ROUTES.items():
            if found := re.fullmatch(pattern, f"{method} {urlsplit(path).path}"):
                self.calls.append((name, headers))
                if instead := self.before.get(name, lambda: None)():
                    return instead
                try:
                    response = getattr(self, name)(*found.groups() or (headers, body))
                except KeyError:
                    return failure(404, "No such object")
                return self.after.get(name, lambda: None)() or response
        return self.answer(Request(path, headers, json.loads(body)))

    def upload(self, headers, body):
        form = BytesParser().parsebytes(
            f"content-type: {headers['content-type']}\n\n".encode() + body
        )
        parts = {p.get_param("name", header="content-disposition"): p for p in form.get_payload()}
        assert parts["purpose"].get_payload() == "batch"
        content = parts["file"].get_payload(decode=True)
        self.uploaded.append([json.loads(line) for line in content.splitlines()])
        return as_json({"id": self._keep(content, parts["file"].get_filename())})

    def list_files(self, *_):
        found = [
            {"id": id_, "filename": name, "created_at": int(time.time())}
            for id_, (name, _) in self.files.items()
        ]
        return as_json({"data": found, "has_more": False})

    def download(self, id_):
        return Response(self.files[id_][1])

    def delete(self, id_):
        del self.files[id_]
        return as_json({"id": id_, "deleted": True})

    def create(self, _, body):
        id_ = f"batch_{len(self.uploaded)}"
        made = {"id": id_, "status": "validating", "created_at": int(time.time())}
        self.batches[id_] = json.loads(body) | made
        return as_json(self.batches[id_])

    def list_batches(self, *_):
        return as_json({"data": list(self.batches.values()), "has_more": False})

    def cancel(self, id_):
        self.batches[id_]["status"] = "cancelling"
        return as_json(self.batches[id_])

    def look(self, id_):
        batch = self.batches[id_]
        if batch["status"] == "validating":
            batch["status"] = "in_progress"
        elif batch["status"] == "cancelling":
            self._end(batch, "cancelled")
        elif batch["status"] == "in_progress":
            self._end(batch, self.ends.pop(0) if self.ends[1:] else self.ends[0])
        return as_json(batch)

    def _end(self, batch, status):
        if status not in ("completed", "expired", "cancelled", "finalizing"):
            errors = {"data": [{"code": status, "message": "quoting Zanthorbia"}]}
            batch |= {"status": "failed", "errors": errors}
            return
        written = {"output_file_id": [], "error_file_id": []}
        for number, line in enumerate(self.files[batch["input_file_id"]][1].splitlines()):
            given = json.loads(line)
            reply = self.lines(number, Request(given["url"], {}, given["body"]))
            response = reply and {"status_code": reply.status, "body": json.loads(reply.body)}
            error = None if reply else {"code": f"batch_{status}", "message": ""}
            result = {"custom_id": given["custom_id"], "response": response, "error": error}
            is_good = reply and reply.status == 200
            written["output_file_id" if is_good else "error_file_id"].insert(0, json.dumps(result))
        batch["status"] = status
        for name, lines in written.items():
            batch[name] = self._keep("\n".join(lines).encode(), name) if lines else None

    def _answer_line(self, request):
        step = self._steps[0]
        return step(request) if callable(step) else step

    def _keep(self, content, name):
        id_ = f"file-{len(self.calls)}-{len(self.files)}"
        self.files[id_] = name, content
        return id_


_ROUTES = {
    "upload": "POST /v1/files",
    "list_files": "GET /v1/files",
    "download": "GET /v1/files/([^/]+)/content",
    "delete": "DELETE /v1/files/([^/]+)",
    "create": "POST /v1/batches",
    "list_batches": "GET /v1/batches",
    "look": "GET /v1/batches/([^/]+)",
    "cancel": "POST /v1/batches/([^/]+)/cancel",
}


class _BatchHandler(_Handler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._send(self.server.serve(self.command, self.path, headers, body))

    do_GET = do_DELETE = do_POST
