"""Copies this machine's programs, with the libraries they load, into the root of an image."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from agentcoder.sandbox.policy import NOBODY

TOOLS = """sh bash env cat cp cut date echo false grep gzip head ls mkdir mv rm sed sleep sort tail tar touch
tr true wc"""
LIBRARY = re.compile(r"^\s*(?:(\S+) => )?(/.+) \(0x", re.MULTILINE)
SETTINGS = {
    "passwd": f"root:x:0:0::/tmp:/bin/sh\nnobody:x:{NOBODY}:{NOBODY}::/tmp:/bin/sh\n",
    "group": f"root:x:0:\nnogroup:x:{NOBODY}:\n",
    "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "nsswitch.conf": "hosts: files\n",
}


def run(command: Sequence[str | Path], given: str = "") -> subprocess.CompletedProcess[str]:
    """Away from the current folder, whose `pip.py` or `rust-toolchain.toml` would choose what runs."""
    return subprocess.run(command, input=given, cwd="/", capture_output=True, text=True, check=False)


def copy_system(root: Path) -> None:
    """What programs expect of any Linux: a shell, a few tools, users, time zones and a UTF-8 locale."""
    for folder in ("etc", "dev", "proc", "tmp", "usr/bin"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "bin").symlink_to("usr/bin")
    for name, text in SETTINGS.items():
        (root / "etc" / name).write_text(text)
    tools = {name: Path(found) for name in TOOLS.split() if (found := shutil.which(name, path=os.defpath))}
    for name, tool in tools.items():
        copy(tool, root / "usr/bin" / name)
    copy_libraries(tools.values(), root)
    for data in ("usr/share/zoneinfo", "usr/lib/locale/C.utf8"):
        if Path("/", data).is_dir():
            copy(Path("/", data), root / data, without=("right", "posix", "localtime"))


def identity(program: str) -> str:
    """Changes when the program on the PATH does, and is found without running it."""
    path = Path(shutil.which(program) or "/").resolve()
    return f"{path} {path.stat().st_size}" if path.is_file() else ""


def copy(source: Path, target: Path, without: Iterable[str] = ()) -> None:
    """Follows links, and keeps the times that bytecode is checked against."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        unwanted = shutil.ignore_patterns(*without)

        def ignore(folder: str, names: list[str]) -> set[str]:
            return unwanted(folder, names) | {name for name in names if not Path(folder, name).exists()}

        shutil.copytree(source, target, ignore=ignore, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target)


def copy_libraries(programs: Iterable[Path], root: Path, own: Path | None = None) -> None:
    """They go beside the C library, where the loader looks without being told.

    Those from a program's `own` folder keep their place beside it, and so cannot displace another's.
    """
    listed = run(["ldd", "/bin/sh", *programs]).stdout
    found = {name or path: Path(path) for name, path in LIBRARY.findall(listed)}
    folder = next(path.parent for name, path in found.items() if name.startswith("libc."))
    if (unwinder := folder / "libgcc_s.so.1").exists():  # loaded when a thread exits, so never listed
        found.setdefault(unwinder.name, unwinder)
    for name, path in found.items():
        place = Path("/usr/local/lib") if own and path.parent.resolve() == own != Path("/usr/lib") else folder
        target = root / (place / name).relative_to("/")
        if not path.is_relative_to(root) and not target.exists():
            copy(path, target)


def open_to_all(root: Path) -> None:
    """The sandbox's user must be able to read everything, whatever the umask was."""
    for path in (root, *root.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() or path.stat().st_mode & 0o100 else 0o644)
    (root / "tmp").chmod(0o1777)  # Docker gives a tmpfs the mode of the folder beneath it
