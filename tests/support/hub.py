"""A model hub on loopback."""

import hashlib

from agent.models.download import FILE_NAME
from tests.support.loopback import Loopback, Response

MODEL = b"GGUF" + bytes(range(256)) * 400


class Hub(Loopback):
    """Redirects to its storage as the real one does. `deliver` decides what is sent of a body."""

    model = MODEL
    takes_ranges = True

    def deliver(self, body):
        yield body

    def respond(self, incoming):
        if incoming.path.endswith(f"/resolve/main/{FILE_NAME}"):
            digest = hashlib.sha256(self.model).hexdigest()
            facts = {"X-Linked-ETag": f'"{digest}"', "X-Linked-Size": str(len(self.model))}
            storage = f"http://localhost:{self.port}/storage"
            return Response(status=302, headers={"Location": storage, **facts})
        if incoming.path != "/storage":
            return Response(status=404)
        wanted = incoming.headers.get("Range") if self.takes_ranges else None
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted else 0
        if start >= len(self.model):
            return Response(status=416)
        headers = {"Content-Length": str(len(self.model) - start), "ETag": f'"{"0" * 64}"'}
        if wanted:
            headers["Content-Range"] = f"bytes {start}-{len(self.model) - 1}/{len(self.model)}"
        return Response(self.deliver(self.model[start:]), 206 if wanted else 200, headers=headers)

    @property
    def ranges(self):
        return [r.headers.get("Range") for r in self.received if r.path == "/storage"]
