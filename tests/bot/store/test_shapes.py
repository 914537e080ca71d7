"""A stored type may change shape only together with a step in `bot/store/upgrades.py`."""

import hashlib
import json

from pydantic import create_model

from agentcoder.bot.library.folders import Exported
from agentcoder.bot.store import transfer
from agentcoder.bot.store.columns import Stored
from agentcoder.bot.store.upgrades import FORMAT

# By format. Once a release has written a format, its entry never changes.
SHAPES = {
    2: {
        "Channel": "18f573a9bd29",
        "Draft": "881e50eda88d",
        "Event": "013db1f2e2b3",
        "Options": "ff7f58c543ad",
        "Reply": "8984e8d449bf",
        "Request": "79eb17d56aa2",
        "Result": "86be854f65c5",
        "Saved": "65e90b9aedaa",
        "snippet.json": "94bc4e326351",
    },
}
ADVICE = (
    "A stored type changed. Add a step to bot/store/upgrades.py, and these digests under the new format. "
    "If no release has written this format yet, amend its step and its digests instead."
)


def shape_of(schema):
    """A digest of the keys, types and fixed values. Names of classes, comments and defaults may change."""

    def bare(node):
        if isinstance(node, list):
            return sorted(map(bare, node), key=json.dumps)
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return bare(schema["$defs"][node["$ref"].rpartition("/")[2]])
        ignored = {"$defs", "title", "description", "default", "discriminator"}
        shape = {key: bare(node[key]) for key in sorted(node.keys() - ignored - {"properties"})}
        return shape | {f".{key}": bare(inner) for key, inner in sorted(node.get("properties", {}).items())}

    return hashlib.sha256(json.dumps(bare(schema)).encode()).hexdigest()[:12]


def shapes_today():
    types = [column.type for table in transfer.tables().sorted_tables for column in table.columns]
    stored = {one._name: shape_of(one._adapter.json_schema()) for one in types if isinstance(one, Stored)}
    return dict(sorted(stored.items())) | {"snippet.json": shape_of(Exported.model_json_schema())}


def test_every_stored_type_has_the_shape_of_its_format():
    today = shapes_today()
    assert today == SHAPES.get(FORMAT), f"{ADVICE}\n{today}"


def test_a_change_deep_inside_shows_and_a_new_class_name_does_not():
    def shape(name="Inner", **fields):
        return shape_of(create_model("Outer", items=list[create_model(name, **fields)]).model_json_schema())

    assert shape(title=str) == shape("Renamed", title=str)
    others = [shape(default=str), shape(title=int), shape(title=str, more=(int, 0)), shape(title=(str, ""))]
    assert len({shape(title=str), *others}) == 5
