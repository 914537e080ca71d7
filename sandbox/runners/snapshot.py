"""The bytecode of every module that a start imports, in one piece.

An image's first container takes it before it is sent any job, and the bot hands it to the later ones. They
then need not find and open some 400 files each. This module imports next to nothing, since it comes first.
"""

import marshal
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType

_waiting: dict[str, tuple[str, list[str] | None, CodeType]] = {}  # file, a package's folders, and code


class _Loader(SourceFileLoader):
    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in _waiting:
            return None
        file, folders, _ = _waiting[name]
        spec = ModuleSpec(name, cls(name, file), origin=file)
        spec.submodule_search_locations, spec.has_location = folders, True
        return spec

    def get_code(self, fullname: str) -> CodeType | None:
        return _waiting.pop(fullname)[2] if fullname in _waiting else super().get_code(fullname)


def install(data: bytes) -> None:
    """One of another Python is passed over, since an image can be built anew under its old name."""
    version = sys.version.encode()
    if data.startswith(version):
        _waiting.update(marshal.loads(memoryview(data)[len(version) :]))
        sys.meta_path.insert(0, _Loader)


def finish() -> bytes:
    """Imports are as usual from here on. Gives a snapshot if none was in use."""
    if _Loader in sys.meta_path:
        sys.meta_path.remove(_Loader)
        _waiting.clear()
        return b""
    specs = (getattr(module, "__spec__", None) for module in list(sys.modules.values()))
    return sys.version.encode() + marshal.dumps(
        {
            spec.name: (spec.origin, spec.submodule_search_locations, spec.loader.get_code(spec.name))
            for spec in specs
            if spec and type(spec.loader) is SourceFileLoader
        }
    )
