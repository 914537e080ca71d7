"""The image for C and C++: GCC, its sanitizers, and the headers of the standard libraries and of POSIX."""

import os
import shutil
import tempfile
from pathlib import Path

from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.toolchain import Toolchain, output_of

# Only these, so that code gets the same answer about a library as it would from the official image.
HEADERS = """alloca arpa/inet assert complex ctype dirent dlfcn endian err errno execinfo fcntl fenv fnmatch
ftw getopt glob grp iconv inttypes langinfo libgen limits locale malloc math memory netdb netinet/in
netinet/tcp poll pthread pwd regex sched search semaphore setjmp signal spawn stdint stdio stdlib string
strings sys/epoll sys/file sys/ioctl sys/ipc sys/mman sys/msg sys/param sys/prctl sys/random sys/resource
sys/select sys/sem sys/shm sys/socket sys/stat sys/syscall sys/time sys/times sys/types sys/uio sys/un
sys/utsname sys/wait syslog syscall termios tgmath threads time uchar unistd utime wchar wctype"""
PARTS = ("cc1", "cc1plus", "collect2", "lto-wrapper", "liblto_plugin.so", "libsanitizer.spec", "include")
LIBRARIES = ("-lm", "-ldl", "-lpthread", "-lrt", "-lutil")
WAYS_TO_LINK = (("-fsanitize=address,undefined", "-no-pie"), ("--coverage", "-pie", "-static-libgcc"))


def copy_gcc(root: Path) -> None:
    """Each file keeps its path, which is where the compiler will look for it."""
    found = {name: shutil.which(name) for name in ("gcc", "g++", "gcov", "addr2line")}
    found |= {
        name: shutil.which(output_of("gcc", f"-print-prog-name={name}").strip()) for name in ("as", "ld")
    }
    tools = {name: Path(path).resolve() for name, path in found.items() if path}
    parts = [Path(output_of("gcc", f"-print-file-name={name}").strip()) for name in PARTS]
    parts += [Path(output_of("gcc", f"-print-prog-name={name}").strip()) for name in PARTS[:4]]
    with tempfile.TemporaryDirectory(prefix="agentcoder-") as folder:
        trial = Path(folder, "trial")
        for path in {*tools.values(), *parts, *_headers(), *_linked(trial)}:
            if path.is_absolute() and path.exists():
                host.copy(path, root / os.path.normpath(path).lstrip("/"))
        host.copy_libraries([*tools.values(), *filter(Path.is_file, parts), trial], root)
    for name, tool in {**tools, "cc": tools["gcc"]}.items():
        if not (link := root / "usr/local/bin" / name).exists():
            link.symlink_to(tool)


def _headers() -> set[Path]:
    includes = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
    used = output_of("gcc", "-xc", "-M", "-MG", "-", given=includes).split()
    used += output_of(
        "g++", "-xc++", "-std=gnu++20", "-M", "-MG", "-", given=f"#include <bits/stdc++.h>\n{includes}"
    ).split()
    paths = set(map(Path, used))
    return paths | {
        path.parents[path.name == "stdc++.h"] for path in paths if path.name in ("vector", "stdc++.h")
    }


def _linked(trial: Path) -> set[Path]:
    """The last program stays, for the libraries that it loads."""
    opened = []
    for way in reversed(WAYS_TO_LINK):
        options = ("-Wl,--trace,--no-as-needed", *way, *LIBRARIES, "-o", trial)
        opened += output_of("g++", "-xc++", "-", *options, given="int main() {}").splitlines()
    return {Path(line.partition("(")[0]) for line in opened}


GCC = Toolchain(
    language="c",
    missing="C and C++ need Docker with access to a registry, or GCC 12 or newer with g++ on the PATH: "
    "provide either.",
    version=("g++", "-dumpversion"),
    oldest=(12,),
    debian=("g++",),
    copy=copy_gcc,
)
