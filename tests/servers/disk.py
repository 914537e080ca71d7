"""A small file system in memory, which can be filled or made read-only at no cost to the machine's disk."""

import errno
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


class CannotMount(Exception):
    pass


class Disk:
    def __init__(self, megabytes):
        self._options = f"size={megabytes}m"

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="agentcoder-disk-"))
        try:
            self._mount("-t", "tmpfs", "-o", self._options, "tmpfs")
        except (OSError, subprocess.CalledProcessError):
            self.folder.rmdir()
            raise CannotMount("a disk of its own takes root on Linux") from None
        return self

    def __exit__(self, *error):
        subprocess.run(["umount", "--lazy", self.folder], check=True)
        self.folder.rmdir()

    @contextmanager
    def full(self, but=0):
        """Meanwhile only `but` bytes are free."""
        with tempfile.TemporaryFile(dir=self.folder, buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(2**20))
            except OSError as error:
                assert error.errno == errno.ENOSPC
            ballast.truncate(ballast.tell() - but)
            yield

    def make_read_only(self):
        self._mount("-o", "remount,ro")

    def _mount(self, *arguments):
        subprocess.run(["mount", *arguments, self.folder], check=True, capture_output=True)
