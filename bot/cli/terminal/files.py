"""The user's files on their way in, and a result's files on their way out."""

import os
from collections.abc import Mapping
from pathlib import Path

from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.incoming import Upload, upload_limit
from agentcoder.bot.core.paths import expand, folders_to, stays_inside
from agentcoder.bot.core.text import listed


def upload(path: Path) -> Upload:
    """Reads no more than the limit, since the path may be a huge file or an endless pipe."""
    name = _readable(path.name)
    limit, too_large = upload_limit(name)
    try:
        with expand(path).open("rb") as file:
            data = file.read(limit + 1)
    except IsADirectoryError as error:
        raise UsageError(f"{path} is a folder: name the files in it one by one.") from error
    except OSError as error:
        raise UsageError(f"{path} cannot be read ({error.strerror}): check the path.") from error
    return Upload(name=name, problem=too_large) if len(data) > limit else Upload(name=name, data=data)


def placed(uploads: Mapping[Path, Upload], project: Path | None = None) -> tuple[Upload, ...]:
    """Files from different folders keep their paths below the current one, so that their imports work."""
    here = project or Path.cwd()
    # A link to a file stands where the link is, as it does for Git and for imports.
    whole = {expand(path).parent.resolve() / path.name: file for path, file in uploads.items()}
    apart = project or len({path.parent for path in whole}) > 1
    return tuple(
        file.model_copy(update={"name": _readable(path.relative_to(here).as_posix())})
        if apart and path.is_relative_to(here)
        else file
        for path, file in whole.items()
    )


def _readable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def check_folder(folder: Path) -> None:
    """Before any work is done for a folder that could not take the files."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise UsageError(f"{nearest} is not a folder: name a folder for the files.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise UsageError(f"You may not write in {nearest}: name another folder for the files.")


def write_files(
    folder: Path,
    files: Mapping[str, str],
    *,
    replacing: Mapping[str, str],
    spare: str,
    encodings: Mapping[str, str],
) -> str:
    """Write the files under their paths, each in the encoding that it came in, and say where.

    Only a file that still holds its text in `replacing` is overwritten. If any other differs, all of them
    go into the subfolder `spare`, so that code and tests stay together.
    """
    if strays := [name for name in files if not stays_inside(name)]:
        raise OSError(f"The result names a file outside its folder ({strays[0]}), so nothing was written.")
    new, old = (
        {name: _encoded(text, encodings.get(name, "utf-8")) for name, text in texts.items()}
        for texts in (files, replacing)
    )
    kept = _in_the_way(folder, new, old)
    target = folder
    while _in_the_way(target, new, old) or (os.path.lexists(target) and not target.is_dir()):
        target, spare = folder / spare, f"{spare}-new"
    try:
        for name, data in new.items():
            if not _holds(path := target / name, data):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
    except OSError as error:
        raise OSError(
            f"The files cannot be written to {target} ({error.strerror}): name another folder."
        ) from error
    sentences = [f"Kept your own {listed(map(str, kept))}."] if kept else []
    sentences.append(f"Wrote {listed(str(target / name) for name in files)}.")
    sentences += [
        f"{name} is now in UTF-8, since {encodings[name]} lacks one of its characters."
        for name, text in files.items()
        if name in encodings and new[name] != text.encode(encodings[name], errors="replace")
    ]
    return " ".join(sentences)


def _encoded(text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        return text.encode()


def _in_the_way(folder: Path, files: Mapping[str, bytes], replacing: Mapping[str, bytes]) -> list[Path]:
    found = []
    for name, data in files.items():
        if _holds(path := folder / name, data):
            continue
        found += [
            one for one in folders_to(folder, name) if one.is_symlink() or (one.exists() and not one.is_dir())
        ]
        ours = name in replacing and _holds(path, replacing[name]) and not path.is_symlink()
        found += [path] if os.path.lexists(path) and not ours else []
    return list(dict.fromkeys(found))


def _holds(path: Path, data: bytes) -> bool:
    try:
        return path.is_file() and path.read_bytes() == data
    except OSError:
        return False
