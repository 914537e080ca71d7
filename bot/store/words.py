"""Text as the search sees it: plain words, the same for both databases, which then stem them."""

import re
import unicodedata
from importlib.resources import files

_FILLER = """a an and are as at be by can could do does for from function get give given has have how i if in
    into is it its me my need of on or please python should that the their them then there these this to
    us want we what when where whether which will with would write you"""
FILLER = frozenset(_FILLER.split())
LONGEST_WORD = 40

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ADDRESS = re.compile(r"https?://\S+")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese leave no space between words
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


def _forms(word: str) -> list[str]:
    stem = word.removesuffix("e")
    return [word, f"{word}s", *([f"{stem}es", f"{stem}ed", f"{stem}ing"] if len(word) > 3 else [])]


# Each line's words count as its first. Saved snippets are indexed so: a change needs a migration.
_SAME_AS = {
    form: group[0]
    for group in map(str.split, files(__package__).joinpath("synonyms.txt").read_text().splitlines())
    for word in group
    for form in _forms(word)
}


def words(text: str, limit: int) -> list[str]:
    """The first distinct words that say something, with `snake_case` and `camelCase` taken apart."""
    text = unicodedata.normalize("NFKD", _ADDRESS.sub(" ", text[: 50 * limit]))
    plain = "".join(character for character in text if not unicodedata.combining(character))
    typed = _WORD.findall(_HUMP.sub(" ", plain).casefold())
    found = dict.fromkeys(_SAME_AS.get(word, word) for word in typed)
    return [word for word in found if word not in FILLER and len(word) <= LONGEST_WORD][:limit]
