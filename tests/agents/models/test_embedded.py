"""The real child process and the real llama.cpp, on a tiny model from a local hub."""

import asyncio
import json
import os
import sys

import pytest

pytest.importorskip("xllamacpp", reason="missing: the local extra")

import numpy as np

from agentcoder.agents.models import packing, weights
from agentcoder.agents.models.config import ModelConfig
from agentcoder.agents.models.embedded import EmbeddedModel
from agentcoder.agents.models.factory import check_model, open_model
from agentcoder.agents.models.protocol import CallKey, Compact, ModelError, Prompt, Reply, Turn
from tests.agents.models.hub import checkpoint, serving

PROMPT = Prompt(
    key=CallKey(role="programmer", purpose="write"),
    turns=(Turn(role="user", content="Too long for a small model. " * 1000),),
    compact=Compact(turns=(Turn(role="user", content="Go."),), opening="ab", max_tokens=3, temperature=0),
)
PARENT = """
import asyncio
from agentcoder.agents.models.factory import ModelConfig, open_model
async def main():
    async with open_model(ModelConfig()) as model:
        print(model._endpoint._config.host, flush=True)
        await asyncio.Event().wait()
asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HOME", str(tmp_path))


async def listens(address):
    try:
        _, writer = await asyncio.open_connection(*address.split(":"))
    except OSError:
        return False
    writer.close()
    return True


async def test_the_next_default_is_fetched_packed_and_served_and_then_needs_no_hub(tmp_path, monkeypatch):
    first, second = weights.DEFAULTS
    (tmp_path / "json.py").write_text("raise SystemExit('imported from the working folder')")
    monkeypatch.chdir(tmp_path)
    steps = []
    async with serving({second: checkpoint()}, monkeypatch) as asked:
        assert "will be downloaded" in await check_model(ModelConfig()) and not asked
        async with open_model(ModelConfig(), steps.append) as model:
            reply = await model.complete(PROMPT)
            assert (reply.text, reply.cut_off, reply.completion_tokens) == ("abxxx", True, 3)
            assert steps[0].message == f"{first} is not available (HTTP 403), so {second} is used"

            asked.clear()
            model._child.kill()
            await model._child.wait()
            assert (await model.complete(PROMPT)).text == "abxxx"
            address = model._endpoint._config.host
        assert not asked and not await listens(address)
        assert [path.name for path in weights.cached(None).parent.iterdir()] == ["SmolLM2-1.7B-Instruct.gguf"]

        parent = await asyncio.create_subprocess_exec(sys.executable, "-P", "-c", PARENT, stdout=-1)
        address = (await parent.stdout.readline()).decode().strip()
        assert await listens(address)
        parent.kill()
        await parent.wait()
        async with asyncio.timeout(60):
            while await listens(address):  # noqa: ASYNC110 - nothing else tells of its end
                await asyncio.sleep(0.02)


async def test_smollm3_is_kept_from_reasoning_and_obeys_all_steering(monkeypatch):
    files = checkpoint(("Split", "ByteLevel"), ("<think>", "</think>"), model_type="smollm3")
    schema = {
        "type": "object",
        "properties": {"a": {"const": "<think>a</think>b"}},
        "required": ["a"],
        "additionalProperties": False,
    }

    def steered(**changes):
        return PROMPT.model_copy(update={"compact": PROMPT.compact.model_copy(update=changes)})

    async with serving({"a/b": files}, monkeypatch), open_model(ModelConfig(local_model="a/b")) as model:
        plain = await model.complete(steered(opening=""))
        # A byte is a token here, and so is each tag of the empty span.
        header = "<|im_start|>user\nGo.<|im_end|>\n<|im_start|>assistant\n"
        assert (plain.text, plain.prompt_tokens) == ("xxx", len(header + "(\n\n)\n"))
        assert (await model.complete(PROMPT)).text == "abxxx"
        assert (await model.complete(steered(stop=("xx",)))).text == "ab"
        decision = await model.complete(steered(opening="", json_schema=schema, max_tokens=200))
        assert json.loads(decision.text) == {"a": "<think>a</think>b"}


async def test_a_call_with_no_compact_form_needs_no_server():
    model = EmbeddedModel(ModelConfig(local_model="missing.gguf"), print)
    assert await model.complete(PROMPT.model_copy(update={"compact": None})) == Reply(text="")


async def test_a_gguf_is_downloaded_with_progress_and_a_damaged_one_is_named(monkeypatch):
    size = 21_000_000
    steps = []
    async with serving({"a/b": {"b-f16.gguf": b"", "b-Q4_K_M.gguf": bytes(size)}}, monkeypatch):
        with pytest.raises(ModelError, match=r"cannot load .*b\.gguf: .* delete the file"):
            async with open_model(ModelConfig(local_model="a/b"), steps.append):
                pass
    bar = [(step.done, step.total) for step in steps if step.message == "Downloading a/b"]
    assert bar[0] == (0, size) and bar[-1] == (size, size)


@pytest.mark.parametrize(
    ("name", "words"), [("a/gone", r"cannot be downloaded .*HTTP 403"), ("a/other", "holds no model that")]
)
async def test_a_repository_of_no_use_costs_no_large_download(monkeypatch, name, words):
    async with serving({"a/other": checkpoint(model_type="qwen2")}, monkeypatch) as asked:
        with pytest.raises(ModelError, match=words):
            async with open_model(ModelConfig(local_model=name)):
                pass
    assert not any(path.endswith("safetensors") for path in asked)


@pytest.mark.parametrize("name", ["models/missing.gguf", "../up", "llama3", os.sep])
async def test_a_name_that_is_neither_file_nor_repository(name):
    with pytest.raises(ModelError, match="AGENTCODER_LOCAL_MODEL"):
        await check_model(ModelConfig(local_model=name))


def test_a_model_in_parts_is_never_chosen():
    assert (
        weights.best_gguf(["m-q4_k_m-00001-of-00002.gguf", "mmproj-q4_0.gguf", "m-q8_0.gguf"])
        == "m-q8_0.gguf"
    )
    assert weights.best_gguf(["README.md"]) is None


def test_the_halves_of_each_head_are_interleaved():
    assert packing.interleaved(np.arange(8).reshape(8, 1), 2).ravel().tolist() == [0, 2, 1, 3, 4, 6, 5, 7]
