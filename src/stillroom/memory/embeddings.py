"""Optional sentence embeddings from a small ONNX model."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.errors import UsageError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
SETTING = "STILLROOM_EMBEDDINGS"
_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_LONGEST_INPUT = 256
_BATCH = 16


class Embedder:
    """A sentence model, by its name on the Hugging Face hub or by a folder with `tokenizer.json` and `model.onnx`."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.name = model
        try:
            import onnxruntime
            from tokenizers import Padding, Tokenizer, Truncation

            tokenizer, weights = _files(model)
        except ImportError as error:
            raise UsageError(f"embeddings need the `embeddings` extra; install it, or unset {SETTING}") from error
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        settings = Tokenizer.from_file(tokenizer)
        settings.truncation, settings.padding = Truncation(max_length=_LONGEST_INPUT), Padding()
        self._tokenizer = settings.compile()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of unit length for each text, so that a dot product is a cosine."""
        import numpy as np

        if not texts:
            return self._embed_batch([""])[:0]
        # Texts of like length share a batch, so that little of it is padding.
        order = np.argsort([len(text) for text in texts])
        batches = ([texts[index] for index in order[at : at + _BATCH]] for at in range(0, len(texts), _BATCH))
        return np.concatenate([self._embed_batch(batch) for batch in batches])[np.argsort(order)]

    def _embed_batch(self, texts: list[str]) -> NDArray[np.float32]:
        import numpy as np

        encoded = self._tokenizer.encode_batch(texts)
        ids = np.array([text.ids for text in encoded], dtype=np.int64)
        attended = np.array([text.attention_mask for text in encoded], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": attended, "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {wanted.name: inputs[wanted.name] for wanted in self._session.get_inputs()})[0]
        pooled = (tokens * attended[:, :, None]).sum(axis=1)
        return np.asarray(pooled / np.linalg.norm(pooled, axis=1, keepdims=True), dtype=np.float32)


def configured_embedder() -> Embedder | None:
    """The model that `STILLROOM_EMBEDDINGS` names (`1` for the default), loaded once; none unless the user asks."""
    named = os.environ.get(SETTING, "").strip()
    if named.lower() in ("", "0", "false", "off"):
        return None
    return _load(DEFAULT_MODEL if named.lower() in ("1", "true", "on") else named)


_load = cache(Embedder)


def _files(model: str) -> tuple[str, str]:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return _download(model, "tokenizer.json"), _download(model, _MODEL_FILES[0])
    weights = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
    if weights is None or not (folder / "tokenizer.json").is_file():
        raise UsageError(f"{folder} holds no embedding model; it needs tokenizer.json and model.onnx")
    return str(folder / "tokenizer.json"), str(weights)


def _download(model: str, name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        # The cache is asked first so that, once the model is here, nothing more goes to the network.
        cached = try_to_load_from_cache(model, name)
        return cached if isinstance(cached, str) else str(hf_hub_download(model, name))
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise UsageError(f"cannot get {name} of {model} ({reason}); set {SETTING} to a hub name or a folder") from error
