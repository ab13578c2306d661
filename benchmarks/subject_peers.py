"""A neural encoder and BERTopic, for `benchmarks.subjects`. Each gives its CPU seconds too.

uv pip install onnxruntime "tokenizers<1" huggingface-hub umap-learn hdbscan plotly
uv pip install --no-deps bertopic     # On given vectors it needs no PyTorch.
"""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.datasets import cached

MODEL, TOKENS, BATCH = "Xenova/all-MiniLM-L6-v2", 256, 16


@cached
def embed(texts: list[str]) -> tuple[NDArray[Any], float]:
    """The mean of each text's first tokens under the quantised model, at length one."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_truncation(TOKENS)
    tokenizer.enable_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Idle threads would spin, and add to its CPU time.
    session = onnxruntime.InferenceSession(
        hf_hub_download(MODEL, "onnx/model_quantized.onnx"), options
    )
    start, order = time.process_time(), np.argsort([min(len(text), 4000) for text in texts])
    vectors = np.zeros((len(texts), 384), np.float32)
    for first in range(0, len(texts), BATCH):
        rows = order[first : first + BATCH]
        batch = tokenizer.encode_batch([texts[row][:4000] for row in rows])
        ids, mask = (
            np.array([getattr(e, name) for e in batch]) for name in ("ids", "attention_mask")
        )
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        vectors[rows] = (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), time.process_time() - start


@cached
def bertopic(texts: list[str], vectors: NDArray[Any]) -> tuple[NDArray[Any], float]:
    """Each text's topic at the defaults, or -1. Compiling is left out of the time, as ours is."""
    from bertopic import BERTopic

    BERTopic().fit(texts[:4200], vectors[:4200])
    start = time.process_time()
    return np.array(BERTopic().fit_transform(texts, vectors)[0]), time.process_time() - start
