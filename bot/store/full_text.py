"""Ranking snippets with each database's own full-text search. Terms are plain words, free of any syntax."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from sqlalchemy import text
from sqlmodel import Session

from agentcoder.bot.core.place import Place

_RANKED = 1500  # about how many snippets one search ranks
_COUNTED = 20_000  # beyond this many snippets, one common word is as good as another


def best_matches(
    session: Session, place: Place, audiences: Sequence[str], terms: Sequence[str], limit: int
) -> list[str]:
    """The ids of snippets that hold any of the terms. Rare words, names and short texts count for more.

    In a large library only the snippets that hold one of the rarest terms are ranked, though by all terms.
    """
    kind = _Sqlite if session.get_bind().dialect.name == "sqlite" else _Postgresql
    index = kind(session, place, audiences, limit)
    counts = {term: count for term, count in index.count(terms) if count}
    if not counts:
        return []
    by_rarity = sorted(counts, key=counts.__getitem__)
    fitting = sum(total <= _RANKED for total in accumulate(counts[term] for term in by_rarity))
    rarest = by_rarity[: max(1, fitting)]
    found = index.rank(rarest, counts)
    return found if len(found) == limit or rarest == by_rarity else index.rank(by_rarity, counts)


@dataclass
class _Index:
    session: Session
    place: Place
    audiences: Sequence[str]
    limit: int


class _Sqlite(_Index):
    def count(self, terms: Sequence[str]) -> list[tuple[str, int]]:
        query = text(
            "SELECT (SELECT count(*) FROM (SELECT 1 FROM snippet_search(term.value) LIMIT :most)) "
            "FROM json_each(:matches) AS term ORDER BY term.key"
        )
        matches = json.dumps([_any([term]) for term in terms])
        return list(
            zip(terms, self.session.scalars(query, {"matches": matches, "most": _COUNTED}), strict=True)
        )

    def rank(self, needed: Sequence[str], counts: dict[str, int]) -> list[str]:
        workspace = f"{self.place.platform} {self.place.workspace}"
        scope = " OR ".join(f"{workspace} {who}".encode().hex() + "0" for who in self.audiences)
        match = f"scope:({scope}) AND {_any(list(counts))}"
        if len(needed) < len(counts):
            match = f"{_any(needed)} AND {match}"
        query = text(
            "SELECT id FROM snippet_search(:match) WHERE rank MATCH 'bm25(0, 0, 1, 1)' "
            "ORDER BY rank LIMIT :limit"
        )
        return list(self.session.scalars(query, {"match": match, "limit": self.limit}))


class _Postgresql(_Index):
    def count(self, terms: Sequence[str]) -> list[tuple[str, int]]:
        # With a LIMIT the planner bets on a scan, and loses on every rare word.
        self.session.execute(text("SET LOCAL enable_seqscan = off"))
        query = text("""
            SELECT term::text,
                (SELECT count(*) FROM (SELECT FROM snippet WHERE snippet_search @@ term LIMIT :most) AS found)
            FROM (
                SELECT DISTINCT plainto_tsquery('snippet_words', word)
                FROM unnest(CAST(:terms AS text[])) AS word
            ) AS terms (term)
        """)
        rows = self.session.execute(query, {"terms": list(terms), "most": _COUNTED})
        return [(term, count) for term, count in rows]

    def rank(self, needed: Sequence[str], counts: dict[str, int]) -> list[str]:
        """`ts_rank` takes a rare word for no better than a common one, so each is weighted as in BM25."""
        estimate = self.session.scalar(text("SELECT reltuples FROM pg_class WHERE oid = 'snippet'::regclass"))
        total = max(estimate, sum(counts.values()))
        score = " + ".join(
            f"{math.log(1 + total / count):.4f} * "
            f"ts_rank('{{0.7, 0, 0, 1}}', snippet_search, CAST(:t{index} AS tsquery))"
            for index, count in enumerate(counts.values())
        )
        query = text(f"""
            WITH found AS MATERIALIZED (
                SELECT id, workspace, platform, audience, ({score}) / (30 + length(snippet_search)) AS score
                FROM snippet WHERE snippet_search @@ CAST(:needed AS tsquery)
            )
            SELECT id FROM found
            WHERE workspace = :workspace AND platform = :platform AND audience = ANY(:audiences)
            ORDER BY score DESC LIMIT :limit
        """)
        values = {f"t{index}": term for index, term in enumerate(counts)} | {
            "needed": " | ".join(needed),
            "workspace": self.place.workspace,
            "platform": self.place.platform,
            "audiences": list(self.audiences),
            "limit": self.limit,
        }
        return list(self.session.scalars(query, values))


def _any(terms: Sequence[str]) -> str:
    quoted = " OR ".join(f'"{term}"' for term in terms)
    return f"{{name words}}:({quoted})"
