"""Finds the embedded model's GGUF file: on disk, or else on the Hugging Face Hub."""

import errno
import io
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from agentcoder.agents.models.config import Preparing, Progress
from agentcoder.agents.models.protocol import ModelError

DEFAULTS = ("Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF", "HuggingFaceTB/SmolLM2-1.7B-Instruct")
_QUANTISATIONS = ("q4_k_m", "q4_0", "q5_k_m", "q8_0")
_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_NOT_A_WHOLE_MODEL = re.compile(r"-\d{5}-of-\d{5}|mmproj")
_SMALL_FILE = 20_000_000


def cached(name: str | None) -> Path | None:
    """Looks at the disk only."""
    if name and (file := Path(name).expanduser()).is_file():
        return file
    if name and (name.lower().endswith(".gguf") or not _REPOSITORY.fullmatch(name)):
        raise ModelError(
            f"AGENTCODER_LOCAL_MODEL is {name!r}, which is no file: "
            "give the path of a GGUF file, or a Hugging Face repository as owner/name."
        )
    return next(filter(Path.exists, map(_path, [name] if name else DEFAULTS)), None)


def fetch(name: str | None, progress: Progress) -> Path:
    if path := cached(name):
        return path
    folder = user_cache_path("agentcoder") / "models"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            return cached(name) or _first_available([name] if name else DEFAULTS, progress)
    except OSError as error:
        raise ModelError(
            f"The embedded model cannot be saved in {folder} ({error.strerror}): "
            "make up to 9 GB of room there, or set XDG_CACHE_HOME to another folder."
        ) from error


def best_gguf(files: Sequence[str]) -> str | None:
    whole = sorted(f for f in files if f.endswith(".gguf") and not _NOT_A_WHOLE_MODEL.search(f))
    preferred = (file for kind in _QUANTISATIONS for file in whole if kind in file.lower())
    return next(preferred, whole[0] if whole else None)


def _path(repository: str) -> Path:
    return user_cache_path("agentcoder") / "models" / f"{repository}.gguf"


def _first_available(repositories: Sequence[str], progress: Progress) -> Path:
    import httpx2

    repository, *others = repositories
    try:
        return _download(repository, progress)
    except (OSError, httpx2.HTTPError) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EACCES, errno.EROFS, errno.EDQUOT):
            raise
        response = getattr(error, "response", None)
        cause = "no connection" if response is None else f"HTTP {response.status_code}"
    if not others:
        raise ModelError(
            f"{repository} cannot be downloaded from Hugging Face ({cause}): check the network and "
            "AGENTCODER_LOCAL_MODEL, or set OPENAI_API_KEY or OPENAI_BASE_URL to use another model."
        )
    progress(Preparing(message=f"{repository} is not available ({cause}), so {others[0]} is used"))
    return _first_available(others, progress)


def _download(repository: str, progress: Progress) -> Path:
    from huggingface_hub import HfApi, hf_hub_download

    from agentcoder.agents.models import packing

    target = _path(repository)
    staging = target.with_suffix(".download")

    def get(file: str) -> Path:
        bar = _bar(f"Downloading {repository}", progress)
        return Path(hf_hub_download(repository, file, local_dir=staging, tqdm_class=bar))

    files = [file.rfilename for file in HfApi().model_info(repository, timeout=30).siblings or ()]
    if gguf := best_gguf(files):
        whole = get(gguf)
    else:
        tensors = [file for file in files if re.fullmatch(r"model[\w-]*\.safetensors", file)]
        described = tensors and set(packing.DESCRIPTIONS) <= set(files)
        for file in packing.DESCRIPTIONS if described else ():
            get(file)
        if not described or not packing.supports(staging):
            raise ModelError(
                f"{repository} holds no model that agentcoder can load: "
                "set AGENTCODER_LOCAL_MODEL to a repository with a GGUF file in one part."
            )
        for file in tensors:
            get(file)
        whole = staging / "packed"
        packing.pack(staging, whole, _bar(f"Packing {repository}", progress))
    whole.replace(target)
    shutil.rmtree(staging)
    return target


def _bar(message: str, progress: Progress) -> Any:
    """The Hub's client reports only through a tqdm class."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def display(self, *_: object, **__: object) -> None:
            if self.total and self.total > _SMALL_FILE:
                progress(Preparing(message=message, done=int(self.n), total=int(self.total)))

    return Bar
