"""Converts the vision tower of SigLIP 2 to an int8 ONNX graph.

The graph maps uint8 `pixels` of shape (224, 224, 3) to a unit-length embedding of shape (1, 768).
Plain int8 fails on this model's activation outliers. Three changes make it accurate and fast:

- The residual stream is centred and multiplied by a fixed orthogonal matrix, which spreads outlier channels
  over all channels and leaves the function unchanged (Ashkboos et al., "QuaRot", 2024).
- The input of each MLP's second layer is scaled per token, since a few tokens have very large activations.
- Similar tokens are merged, so later layers process fewer.
"""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from whosees.models.onnx_builder import RUNTIME_DOMAIN, GraphBuilder, Operand
from whosees.models.token_merging import add_token_merge

type Array = NDArray[np.float32]

_LAYER_COUNT = 12
_HEAD_COUNT = 12
_PATCH_SIDE = 16
_GRID_SIDE = 14
_LAYER_NORM_EPSILON = 1e-6
# The largest magnitude of a quantized weight. On AVX2 without VNNI, sums of two products saturate at 16 bits,
# which costs more accuracy at 127 than the extra range gains. Tuned on cosine similarity to float32.
_MAX_QUANTIZED_WEIGHT = 90
# Keeps the per-token scale positive: GELU's minimum is -0.17.
_GELU_SCALE_OFFSET = np.float32(0.2)
# Tokens removed after the attention of each layer, of the initial 196. Tuned on cosine similarity to float32
# among schedules that reach twice the speed of PyTorch; see tests/benchmarks/image_speed.py.
MERGE_COUNTS: Mapping[int, int] = {5: 32, 7: 32, 9: 32}


def convert_vision_tower(
    read_tensor: Callable[[str], Array], output_path: Path, merge_counts: Mapping[int, int] = MERGE_COUNTS
) -> None:
    """Write the graph to `output_path`, and its weights to `output_path` + ".data".

    `read_tensor` returns a tensor by its name in the checkpoint. `merge_counts` maps a layer index to the
    number of tokens merged there.
    """
    _TowerBuilder(read_tensor).build_model(output_path, merge_counts)


class _TowerBuilder:
    def __init__(self, read_tensor: Callable[[str], Array]) -> None:
        self._read_checkpoint_tensor = read_tensor
        self._graph = GraphBuilder()
        self._width = len(self._read_tensor("post_layernorm.bias"))
        # A DCT between pseudo-random sign flips. The flips come from a hash, so every installation agrees.
        digest = np.frombuffer(hashlib.shake_128(b"rotation").digest(2 * self._width), np.uint8)
        row_signs, column_signs = np.where(digest & 1, 1, -1).reshape(2, -1)
        dct = scipy.fft.dct(np.eye(self._width), type=4, norm="ortho")
        self._rotation: Array = (row_signs[:, None] * dct * column_signs).astype(np.float32)
        # Centring what is written to the residual stream reduces each LayerNorm to an RMSNorm.
        self._centered_rotation: Array = self._rotation - self._rotation.mean(axis=0)

    def build_model(self, output_path: Path, merge_counts: Mapping[int, int]) -> None:
        graph, token_count = self._graph, _GRID_SIDE**2
        tokens = self._add_patch_embedding()
        sizes: Operand = np.ones((1, token_count, 1), np.float32)
        for layer_index in range(_LAYER_COUNT):
            prefix = f"encoder.layers.{layer_index}"
            tokens, keys = self._add_attention(prefix, tokens, sizes, token_count)
            if merge_count := merge_counts.get(layer_index):
                tokens, sizes = add_token_merge(graph, tokens, sizes, keys, token_count, merge_count)
                token_count -= merge_count
            tokens = self._add_mlp(prefix, tokens)
        embedding = self._add_head_mlp(self._add_attention_pooling(tokens, sizes))
        graph.save_model(graph.add_node("LpNormalization", embedding, axis=-1), (1, self._width), output_path)

    def _add_patch_embedding(self) -> str:
        graph, side = self._graph, _GRID_SIDE * _PATCH_SIDE
        pixels = graph.add_input("pixels", np.uint8, (side, side, 3))
        patches = graph.add_reshape(pixels, _GRID_SIDE, _PATCH_SIDE, _GRID_SIDE, _PATCH_SIDE, 3)
        patches = graph.add_node("Transpose", patches, perm=[0, 2, 4, 1, 3])
        patches = graph.add_node("CastLike", graph.add_reshape(patches, 1, _GRID_SIDE**2, -1), np.float32(0))
        weight, bias = self._read_output_projection("embeddings.patch_embedding")
        positions = self._read_tensor("embeddings.position_embedding.weight") @ self._centered_rotation
        # The model expects pixels / 127.5 - 1.
        projected = graph.add_node("MatMul", patches, weight / np.float32(127.5))
        return graph.add_node("Add", projected, positions + bias - weight.sum(axis=0))

    def _add_attention(self, prefix: str, tokens: str, sizes: Operand, token_count: int) -> tuple[str, str]:
        """Return the tokens after the residual connection, and the attention keys."""
        graph = self._graph
        weights, biases = zip(
            *(self._read_linear(f"{prefix}.self_attn.{name}_proj") for name in "qkv"), strict=True
        )
        weight, bias = self._fold_layer_norm(f"{prefix}.layer_norm1", np.hstack(weights), np.hstack(biases))
        projected = self._add_quantized_linear(self._add_rms_norm(tokens), weight, bias)
        queries, keys, values = graph.add_multi_output_node("Split", 3, projected, axis=-1, num_outputs=3)
        # Proportional attention: a merged token counts once for each patch that it represents.
        log_sizes = graph.add_reshape(graph.add_node("Log", sizes), -1)
        attention_bias = graph.add_node("Expand", log_sizes, np.array([1, 1, token_count, token_count]))
        attended = graph.add_node(
            "MultiHeadAttention",
            *(queries, keys, values, "", "", attention_bias),
            num_heads=_HEAD_COUNT,
            domain=RUNTIME_DOMAIN,
        )
        weight, bias = self._read_output_projection(f"{prefix}.self_attn.out_proj")
        return graph.add_node("Add", tokens, self._add_quantized_linear(attended, weight, bias)), keys

    def _add_mlp(self, prefix: str, tokens: str) -> str:
        graph = self._graph
        weight, bias = self._fold_layer_norm(f"{prefix}.layer_norm2", *self._read_linear(f"{prefix}.mlp.fc1"))
        hidden = self._add_quantized_linear(self._add_rms_norm(tokens), weight, bias)
        hidden = graph.add_node("FastGelu", hidden, domain=RUNTIME_DOMAIN)
        scales = graph.add_node(
            "Add", graph.add_node("ReduceMax", hidden, np.array([-1])), _GELU_SCALE_OFFSET
        )
        weight, bias = self._read_output_projection(f"{prefix}.mlp.fc2")
        output = self._add_quantized_linear(graph.add_node("Div", hidden, scales), weight, "")
        return graph.add_node(
            "Add", tokens, graph.add_node("Add", graph.add_node("Mul", output, scales), bias)
        )

    def _add_attention_pooling(self, tokens: str, sizes: Operand) -> str:
        """The query is constant, so it is folded into the keys, and values are projected after pooling."""
        graph, head_shape = self._graph, (self._width, _HEAD_COUNT, self._width // _HEAD_COUNT)
        query_weight, key_weight, value_weight = np.hsplit(
            self._read_tensor("head.attention.in_proj_weight").T, 3
        )
        query_bias, key_bias, value_bias = np.split(self._read_tensor("head.attention.in_proj_bias"), 3)
        query = (self._read_tensor("head.probe").ravel() @ query_weight + query_bias) / head_shape[2] ** 0.5
        key_weight, _ = self._fold_layer_norm("post_layernorm", key_weight, key_bias)
        value_weight, value_bias = self._fold_layer_norm("post_layernorm", value_weight, value_bias)

        normalized = self._add_rms_norm(tokens)
        logits = graph.add_node("MatMul", normalized, (key_weight * query).reshape(head_shape).sum(axis=-1))
        attention = graph.add_node(
            "Softmax", graph.add_node("Add", logits, graph.add_node("Log", sizes)), axis=1
        )
        pooled = graph.add_node("MatMul", graph.add_node("Transpose", attention, perm=[2, 0, 1]), normalized)
        values = graph.add_node("MatMul", pooled, value_weight.reshape(head_shape).transpose(1, 0, 2))
        values = graph.add_node("Add", graph.add_reshape(values, 1, -1), value_bias)
        return graph.add_node("Gemm", values, *self._read_linear("head.attention.out_proj"))

    def _add_head_mlp(self, pooled: str) -> str:
        graph = self._graph
        gain, offset = self._read_tensor("head.layernorm.weight"), self._read_tensor("head.layernorm.bias")
        hidden = graph.add_node("LayerNormalization", pooled, gain, offset, epsilon=_LAYER_NORM_EPSILON)
        hidden = graph.add_node("Gemm", hidden, *self._read_linear("head.mlp.fc1"))
        hidden = graph.add_node("FastGelu", hidden, domain=RUNTIME_DOMAIN)
        return graph.add_node(
            "Add", pooled, graph.add_node("Gemm", hidden, *self._read_linear("head.mlp.fc2"))
        )

    def _add_rms_norm(self, tokens: str) -> str:
        gain = np.ones(self._width, np.float32)
        return self._graph.add_node("RMSNormalization", tokens, gain, epsilon=_LAYER_NORM_EPSILON)

    def _add_quantized_linear(self, inputs: str, weight: Array, bias: Operand) -> str:
        scales = np.abs(weight).max(axis=0) / np.float32(_MAX_QUANTIZED_WEIGHT)
        quantized = np.rint(weight / scales).astype(np.int8)
        return self._graph.add_node(
            "DynamicQuantizeMatMul", inputs, quantized, scales, "", bias, domain=RUNTIME_DOMAIN
        )

    def _read_tensor(self, name: str) -> Array:
        return self._read_checkpoint_tensor(f"vision_model.{name}")

    def _read_linear(self, name: str) -> tuple[Array, Array]:
        """Return the weight, of shape (inputs, outputs), and the bias of the layer `name`."""
        weight = self._read_tensor(f"{name}.weight")
        return weight.reshape(len(weight), -1).T, self._read_tensor(f"{name}.bias")

    def _read_output_projection(self, name: str) -> tuple[Array, Array]:
        """Return the layer `name`, changed to write to the centred and rotated residual stream."""
        weight, bias = self._read_linear(name)
        return weight @ self._centered_rotation, bias @ self._centered_rotation

    def _fold_layer_norm(self, name: str, weight: Array, bias: Array) -> tuple[Array, Array]:
        """Return a layer that follows the LayerNorm `name`, changed to read the RMS-normalized stream."""
        gain, offset = self._read_tensor(f"{name}.weight"), self._read_tensor(f"{name}.bias")
        return self._rotation.T @ (gain[:, None] * weight), offset @ weight + bias
