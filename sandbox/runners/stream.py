"""The supervisor's end of the stream to the bot. Each message is JSON after four bytes of length."""

import json
import os
import select
import sys
import time
from typing import cast

from agentcoder.sandbox.runners.job import Json

# Ends a container whose bot vanished without hanging up. A live bot just takes another.
IDLE_SECONDS = 3600


class BotStream:
    """Exits when the bot hangs up, and the container goes with it."""

    def __init__(self) -> None:
        self._pulsed = time.monotonic()
        # Starts each reply. Under gVisor the code can open this stream, but it does not know the token.
        self.token = ""

    def receive(self) -> Json:
        if not select.select([0], [], [], IDLE_SECONDS)[0]:
            sys.exit()
        return cast(Json, json.loads(self._read(int.from_bytes(self._read(4)))))

    def send(self, message: Json) -> None:
        self._write(self.token.encode() + json.dumps(message).encode())

    def pulse(self) -> None:
        """An empty message about once a second tells a long run from a frozen container."""
        if time.monotonic() - self._pulsed > 1:
            self._write(b"")

    def _read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            data += os.read(0, min(size - len(data), 1 << 20)) or sys.exit()
        return data

    def _write(self, body: bytes) -> None:
        self._pulsed = time.monotonic()
        data = memoryview(len(body).to_bytes(4) + body)
        while data:
            data = data[os.write(1, data) :]
