"""The Rust image: rustc, its standard library, and GCC to link with."""

from pathlib import Path

from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.gcc import copy_gcc
from agentcoder.sandbox.images.toolchain import Toolchain, output_of

BASE = "rust:1-slim"
EXPORT = """sysroot=$(rustc --print sysroot) target=$(rustc -vV | sed -n 's/^host: //p')
mkdir -p "$1/usr/local/bin" "$1/usr/local/lib/rustlib" && cd "$1/usr/local"
cp "$sysroot/bin/rustc" bin
cp -RL "$sysroot/lib/rustlib/$target" lib/rustlib
for library in $(ldd "$sysroot/bin/rustc" | grep -oE '/\\S*/lib(rustc_driver|LLVM|std-)\\S*'); do
    cp "$library" lib
done
"""


def _copy(root: Path) -> None:
    copy_gcc(root)
    sysroot = Path(output_of("rustc", "--print", "sysroot").strip())
    host.copy_libraries([sysroot / "bin/rustc"], root, own=sysroot / "lib")


RUST = Toolchain(
    language="rust",
    missing=f"Rust needs Docker with {BASE}, or rustc 1.82 or newer and g++ on the PATH: provide either.",
    version=("rustc", "--version"),
    also=("g++",),
    oldest=(1, 82),
    debian=("gcc", "libc6-dev"),
    official=BASE,
    export=EXPORT,
    copy=_copy,
)
