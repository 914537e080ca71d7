"""The Go image: Go's compiler, vet and linker, and the standard library compiled."""

from pathlib import Path

from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.toolchain import Toolchain

BASE = "golang:1.26"
EXPORT = """export CGO_ENABLED=0 GOTOOLCHAIN=local GOFLAGS=
mkdir -p "$1/usr/local/go" && cd "$1/usr/local/go"
for tool in compile link vet; do cp "$(go tool -n $tool)" $tool; done
go list -export -f '{{if .Export}}{{.ImportPath}} {{.Export}}{{end}}' std > packages
while read -r name file; do install -D -m 644 "$file" "pkg/$name.a"; done < packages
rm packages
"""


def _copy(root: Path) -> None:
    host.copy_libraries([root / "usr/local/go" / tool for tool in ("compile", "link", "vet")], root)


GO = Toolchain(
    language="go",
    missing=f"Go needs Docker with {BASE}, or Go 1.23 or newer on the PATH: provide either.",
    version=("go", "version"),
    oldest=(1, 23),
    official=BASE,
    export=EXPORT,
    copy=_copy,
)
