"""A model hub on loopback."""

import hashlib

from agent.models.download import FILE_NAME
from tests.support.loopback import Loopback, Response

MODEL = b"GGUF" + bytes(range(256)) * 400


class Hub(Loopback):
    """Redirects to its storage as the real one does. `deliver` decides what is sent of a body."""

    takes_ranges = True

    def deliver(self, body):
        yield body

    def respond(self, incoming):
        if incoming.path.endswith(f"/resolve/main/{FILE_NAME}"):
            digest = hashlib.sha256(MODEL).hexdigest()
            facts = {"X-Linked-ETag": f'"{digest}"', "X-Linked-Size": str(len(MODEL))}
            return Response(status=302, headers={"Location": "/storage", **facts})
        wanted = incoming.headers.get("Range") if self.takes_ranges else None
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted else 0
        if start >= len(MODEL):
            return Response(status=416)
        headers = {"Content-Length": str(len(MODEL) - start), "ETag": f'"{"0" * 64}"'}
        return Response(self.deliver(MODEL[start:]), 206 if wanted else 200, headers=headers)

    @property
    def ranges(self):
        return [r.headers.get("Range") for r in self.received if r.path == "/storage"]
