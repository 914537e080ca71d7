"""Packs a SmolLM-family checkpoint (safetensors) as a quantised GGUF file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 - teaches numpy bfloat16
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")

# SmolLM3's own template opens with a long header that holds the date, and lets the model reason for
# minutes. An empty span of reasoning is how it was trained to answer at once.
_UNTHINKING = r"""
{%- set assistant = "<|im_start|>assistant\n<think>\n\n</think>\n" -%}
{%- for message in messages -%}
    {{- assistant if message.role == "assistant" else "<|im_start|>" + message.role + "\n" -}}
    {{- message.content + "<|im_end|>\n" -}}
{%- endfor -%}
{{- assistant if add_generation_prompt else "" -}}
"""


@dataclass(frozen=True)
class _Family:
    architecture: gguf.MODEL_ARCH
    splitting: tuple[str, ...]  # the steps of the checkpoint's pre-tokenizer
    pre_tokenizer: str  # llama.cpp's name for them
    chat_template: str | None = None  # in place of the checkpoint's


_FAMILIES = {
    "llama": _Family(gguf.MODEL_ARCH.LLAMA, ("Digits", "ByteLevel"), "smollm"),
    "smollm3": _Family(gguf.MODEL_ARCH.SMOLLM3, ("Split", "ByteLevel"), "smaug-bpe", _UNTHINKING),
}


def supports(folder: Path) -> bool:
    """Another tokenizer or rotary scaling would load as well, and then write nonsense."""
    config, tokenizer, settings = _descriptions(folder)
    family = _FAMILIES.get(config.get("model_type", ""))
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    return (
        family is not None
        and not config.get("rope_scaling")
        and tuple(step["type"] for step in steps) == family.splitting
        and isinstance(family.chat_template or settings.get("chat_template"), str)
    )


def pack(folder: Path, target: Path, tqdm: Any) -> None:
    config, tokenizer, settings = _descriptions(folder)
    family = _FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[family.architecture])
    _add_sizes(writer, config)
    _add_tokenizer(writer, config, tokenizer, family.pre_tokenizer)
    writer.add_chat_template(family.chat_template or settings["chat_template"])
    names = gguf.get_tensor_name_map(family.architecture, config["num_hidden_layers"])
    files = sorted(folder.glob("*.safetensors"))
    with tqdm(total=sum(file.stat().st_size for file in files)) as bar:
        for file in files:
            with safe_open(file, framework="numpy") as tensors:
                for name in tensors.keys():  # noqa: SIM118 - it is no mapping
                    tensor = tensors.get_tensor(name)
                    if packed_name := names.get_name(name, try_suffixes=(".weight", ".bias")):
                        _add_tensor(writer, packed_name, tensor.astype(np.float32), config)
                    bar.update(tensor.nbytes)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        bar.update(bar.total - bar.n)


def _descriptions(folder: Path) -> list[dict[str, Any]]:
    return [json.loads((folder / name).read_bytes()) for name in DESCRIPTIONS]


def _add_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any], pre_tokenizer: str
) -> None:
    added = tokenizer["added_tokens"]
    by_id = {id_: token for token, id_ in tokenizer["model"]["vocab"].items()}
    by_id |= {token["id"]: token["content"] for token in added}
    # An added token, such as <think>, is read as one only if it is typed so.
    kinds = {
        token["id"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for token in added
    }
    ids = range(config["vocab_size"])
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list([by_id.get(id_, f"[PAD{id_}]") for id_ in ids])
    writer.add_token_types([kinds.get(id_, gguf.TokenType.NORMAL) for id_ in ids])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_tensor(writer: gguf.GGUFWriter, name: str, values: NDArray[Any], config: dict[str, Any]) -> None:
    if ".attn_q." in name:
        values = interleaved(values, config["num_attention_heads"])
    elif ".attn_k." in name:
        values = interleaved(values, config["num_key_value_heads"])
    if values.ndim == 1:
        kind = gguf.GGMLQuantizationType.F32
    else:
        kind = gguf.GGMLQuantizationType.Q4_0 if name.startswith("blk.") else gguf.GGMLQuantizationType.Q8_0
    writer.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)


def interleaved(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """llama.cpp rotates neighbouring rows of a head, where the checkpoint pairs its two halves."""
    return rows.reshape(heads, 2, -1, *rows.shape[1:]).swapaxes(1, 2).reshape(rows.shape)
