"""A Hugging Face Hub with one tiny checkpoint of random weights."""

import hashlib
import json
from contextlib import asynccontextmanager

import ml_dtypes
import numpy as np
from aiohttp import web
from gguf.vocab import bytes_to_unicode
from safetensors.numpy import save

COMMIT = "0" * 40
WIDTH = 64


def checkpoint(splitting=("Digits", "ByteLevel"), added=(), **changes):
    tokens = ["<|endoftext|>", *bytes_to_unicode().values(), "ab", *added]
    config = {
        "model_type": "llama",
        "vocab_size": len(tokens),
        "max_position_embeddings": 4096,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "rope_theta": 10000.0,
        "rms_norm_eps": 1e-5,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    tokenizer = {
        "added_tokens": [
            {"id": tokens.index(token), "content": token, "special": token not in added}
            for token in (tokens[0], *added)
        ],
        "pre_tokenizer": {"pretokenizers": [{"type": step} for step in splitting]},
        "model": {"vocab": {token: id_ for id_, token in enumerate(tokens)}, "merges": [["a", "b"]]},
    }
    template = "{% for message in messages %}{{ message.role }}: {{ message.content }}\n{% endfor %}"
    template += "{% if add_generation_prompt %}assistant: {% endif %}"
    matrices = [f"self_attn.{part}_proj" for part in "qkvo"] + [
        "mlp.gate_proj",
        "mlp.up_proj",
        "mlp.down_proj",
    ]
    shapes = {f"layers.0.{name}": (WIDTH, WIDTH) for name in matrices}
    shapes |= dict.fromkeys(
        ["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"], (WIDTH,)
    )
    random = np.random.default_rng(0)
    tensors = {name: random.normal(size=shape) for name, shape in shapes.items()}
    # One direction that all tokens share, and that "x" has most of, makes the model write only "x".
    tensors = {name: values * 0.001 for name, values in tensors.items()}
    tensors |= {"norm": np.ones(WIDTH), "embed_tokens": np.ones((len(tokens), WIDTH))}
    tensors["embed_tokens"][tokens.index("x")] = 2
    return {
        "config.json": json.dumps(config | changes).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": template}).encode(),
        "model.safetensors": save(
            {f"model.{n}.weight": v.astype(ml_dtypes.bfloat16) for n, v in tensors.items()}
        ),
    }


@asynccontextmanager
async def serving(repositories, monkeypatch):
    """Gives the list of paths that were asked for. Any other repository is forbidden."""
    asked = []

    def files_of(request):
        asked.append(request.path)
        name = "{owner}/{name}".format(**request.match_info)
        if name not in repositories:
            raise web.HTTPForbidden
        return name, repositories[name]

    async def listing(request):
        name, files = files_of(request)
        return web.json_response({"id": name, "sha": COMMIT, "siblings": [{"rfilename": f} for f in files]})

    async def content(request):
        body = files_of(request)[1][request.match_info["file"]]
        return web.Response(
            body=body, headers={"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(body).hexdigest()}
        )

    app = web.Application()
    app.router.add_get("/api/models/{owner}/{name}", listing)
    app.router.add_get("/{owner}/{name}/resolve/{revision}/{file}", content)
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{runner.addresses[0][1]}")
    try:
        yield asked
    finally:
        await runner.cleanup()
