"""The converted vision tower against a plain NumPy forward pass, on a narrow model with random weights."""

import numpy as np
import onnxruntime
import pytest
from scipy.special import softmax

from whosees.models.siglip2 import convert_vision_tower

WIDTH = 96


@pytest.fixture(scope="module")
def tensors():
    generator, result = np.random.default_rng(0), {}

    def add_layer(name, output_count, *input_shape):
        weight = generator.normal(size=(output_count, *input_shape)) / np.prod(input_shape) ** 0.5
        result[f"{name}.weight"] = weight if input_shape else 1 + weight / 4
        result[f"{name}.bias"] = generator.normal(size=output_count) / 10

    add_layer("embeddings.patch_embedding", WIDTH, 3, 16, 16)
    result["embeddings.position_embedding.weight"] = generator.normal(size=(196, WIDTH)) / 100
    for prefix in (f"encoder.layers.{index}" for index in range(12)):
        for name in ("q", "k", "v", "out"):
            add_layer(f"{prefix}.self_attn.{name}_proj", WIDTH, WIDTH)
        add_layer(f"{prefix}.layer_norm1", WIDTH)
        add_layer(f"{prefix}.layer_norm2", WIDTH)
        add_layer(f"{prefix}.mlp.fc1", 2 * WIDTH, WIDTH)
        add_layer(f"{prefix}.mlp.fc2", WIDTH, 2 * WIDTH)
    for name in ("post_layernorm", "head.layernorm"):
        add_layer(name, WIDTH)
    for name in ("head.attention.out_proj", "head.mlp.fc1", "head.mlp.fc2"):
        add_layer(name, WIDTH, WIDTH)
    add_layer("head.attention.in_proj", 3 * WIDTH, WIDTH)
    result["head.probe"] = generator.normal(size=(1, 1, WIDTH))
    return {name: value.astype(np.float32) for name, value in result.items()}


def compute_reference_embedding(tensors, pixels):
    def apply_linear(name, inputs):
        weight = tensors[f"{name}.weight"]
        return inputs @ weight.reshape(len(weight), -1).T + tensors[f"{name}.bias"]

    def apply_layer_norm(name, inputs):
        standardized = (inputs - inputs.mean(-1, keepdims=True)) / inputs.std(-1, keepdims=True)
        return standardized * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    def apply_mlp(name, inputs):
        hidden = apply_linear(f"{name}.fc1", inputs)
        return apply_linear(
            f"{name}.fc2", hidden * (1 + np.tanh(0.79788 * (hidden + 0.044715 * hidden**3))) / 2
        )

    def apply_attention(*projections):
        queries, keys, values = (array.reshape(len(array), 12, -1).swapaxes(0, 1) for array in projections)
        attended = softmax(queries @ keys.swapaxes(1, 2) / (WIDTH / 12) ** 0.5, axis=-1) @ values
        return attended.swapaxes(0, 1).reshape(-1, WIDTH)

    patches = (pixels / 127.5 - 1).reshape(14, 16, 14, 16, 3).transpose(0, 2, 4, 1, 3).reshape(196, -1)
    tokens = (
        apply_linear("embeddings.patch_embedding", patches) + tensors["embeddings.position_embedding.weight"]
    )
    for prefix in (f"encoder.layers.{index}" for index in range(12)):
        normalized = apply_layer_norm(f"{prefix}.layer_norm1", tokens)
        attended = apply_attention(
            *(apply_linear(f"{prefix}.self_attn.{name}_proj", normalized) for name in "qkv")
        )
        tokens += apply_linear(f"{prefix}.self_attn.out_proj", attended)
        tokens += apply_mlp(f"{prefix}.mlp", apply_layer_norm(f"{prefix}.layer_norm2", tokens))
    query = apply_linear("head.attention.in_proj", tensors["head.probe"][0])[:, :WIDTH]
    _, keys, values = np.hsplit(
        apply_linear("head.attention.in_proj", apply_layer_norm("post_layernorm", tokens)), 3
    )
    pooled = apply_linear("head.attention.out_proj", apply_attention(query, keys, values))
    embedding = (pooled + apply_mlp("head.mlp", apply_layer_norm("head.layernorm", pooled)))[0]
    return embedding / np.linalg.norm(embedding)


@pytest.mark.parametrize("merge_counts", [{}, {0: 60, 1: 20}])
def test_graph_matches_the_reference(tensors, tmp_path, merge_counts):
    # Only three distinct patches, in unequal numbers: merging duplicates is lossless if sizes are tracked.
    patches = np.random.default_rng(1).integers(0, 256, (3, 16, 16, 3), np.uint8)
    grid = patches[np.repeat([0, 1, 2], [140, 42, 14])].reshape(14, 14, 16, 16, 3)
    pixels = grid.transpose(0, 2, 1, 3, 4).reshape(224, 224, 3)

    def read_tensor(name):
        return tensors[name.removeprefix("vision_model.").replace("in_proj_", "in_proj.")]

    convert_vision_tower(read_tensor, tmp_path / "tower.onnx", merge_counts)
    embedding = onnxruntime.InferenceSession(tmp_path / "tower.onnx").run(None, {"pixels": pixels})[0][0]
    assert embedding @ compute_reference_embedding(tensors, pixels) == pytest.approx(1, abs=0.002)
