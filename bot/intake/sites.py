"""Where each site keeps the plain text behind one of its pages."""

import re
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError
from yarl import URL

_ID = r"(?P<id>[\w-]+)(?:\.\w+)?/?"
_RAW = ((rf"/(?:raw/|share/)?{_ID}", "/raw/{id}"),)
_PINNWAND = ((rf"/raw/{_ID}", "/raw/{id}"), (rf"/(?:show/)?{_ID}", "/api/v1/paste/{id}"))
# For each host, its pages' paths and their sources. A page with a `file` gives that its name.
_SITES = {
    "github.com": (
        (
            r"/(?P<repo>[^/]+/[^/]+)/(?:blob|raw|blame)/(?P<file>[^/]+/.+)",
            "https://raw.githubusercontent.com/{repo}/{file}",
        ),
    ),
    "gist.github.com": (
        (
            r"/(?P<gist>[^/]+/[0-9a-f]+)/raw/(?P<file>.+)",
            "https://gist.githubusercontent.com/{gist}/raw/{file}",
        ),
        (r"/(?:[^/]+/)?(?P<id>[0-9a-f]{5,}(?:/[0-9a-f]{40})?)/?", "https://api.github.com/gists/{id}"),
    ),
    "api.github.com": (),
    "pastebin.com": _RAW,
    "hastebin.com": _RAW,
    "hst.sh": _RAW,
    "paste.pythondiscord.com": _PINNWAND,
    "bpa.st": _PINNWAND,
    "dpaste.com": ((rf"/{_ID}", "/{id}.txt"),),
    "dpaste.org": ((r"/(?P<id>\w+)(?:/raw)?/?", "/{id}/raw"),),
    "paste.rs": ((rf"/{_ID}", "/{id}"),),
    "paste.debian.net": ((r"/(?:plain/)?(?P<id>\d+)/?", "/plain/{id}"),),
}
# Any other host that an admin lists: a forge in the manner of GitLab or GitHub, or else plain files.
_ELSEWHERE = (
    (r"(?P<repo>(?:/[^/]+){2,9}?)/blob/(?P<file>[^/]+/.+)", "{repo}/raw/{file}"),
    (r"(?P<file>/.*\.\w+)", "{file}"),
    (r"(?P<path>/.*)", "{path}"),
)
_LISTINGS = ("/gists/", "/api/v1/paste/")
_LINES = re.compile(r"(?:file-.+?-|\d+)?L(\d{1,7})(?:C\d+)?(?:-L?(\d{1,7})(?:C\d+)?)?")


@dataclass(frozen=True)
class LinkedFile:
    url: URL
    name: str = ""  # a paste has none
    lines: str = ""  # those that the link points at, in words
    is_listing: bool = False  # JSON that holds several files


class _File(BaseModel):
    name: str | None = None
    content: str
    truncated: bool = False


class _Listing(BaseModel):
    files: dict[str, _File] | list[_File]  # a gist's, or pinnwand's


def source_of(page: URL) -> LinkedFile | None:
    """None where the page is no file, such as an issue. A query is dropped, since it may hold a token."""
    host = (page.host or "").removeprefix("www.")
    for pattern, template in _SITES.get(host, _ELSEWHERE):
        if found := re.fullmatch(pattern, page.raw_path):
            address = template.format_map(found.groupdict())
            origin = "" if "://" in template else str(page.origin().with_host(host))
            url = URL(origin + address, encoded=True)
            name = url.name if "file" in found.groupdict() else ""
            return LinkedFile(url, name, _lines(page.fragment), any(part in template for part in _LISTINGS))
    return None


def first_file_of(listing: LinkedFile) -> LinkedFile | None:
    """Older releases of pinnwand list no files, and give only a paste's first."""
    path = listing.url.raw_path.replace("/api/v1/paste/", "/raw/")
    return (
        LinkedFile(listing.url.with_path(path))
        if listing.is_listing and path != listing.url.raw_path
        else None
    )


def listed_files(listing: bytes) -> list[tuple[str, str]] | None:
    """Names and texts. None unless it holds all of each."""
    try:
        files = _Listing.model_validate_json(listing).files
    except ValidationError:
        return None
    named = list(files.items()) if isinstance(files, dict) else [(file.name or "", file) for file in files]
    if any(file.truncated for _, file in named):
        return None
    return [(name, file.content) for name, file in named]


def _lines(fragment: str) -> str:
    if not (found := _LINES.fullmatch(fragment)):
        return ""
    first, last = sorted(int(number or found[1]) for number in found.groups())
    return f"line {first}" if first == last else f"lines {first} to {last}"
