"""Token merging for a vision transformer, as ONNX nodes.

Bolya et al., "Token Merging: Your ViT But Faster", ICLR 2023.
"""

import numpy as np

from whosees.models.onnx_builder import GraphBuilder, Operand


def add_token_merge(
    graph: GraphBuilder, tokens: str, sizes: Operand, keys: str, token_count: int, merge_count: int
) -> tuple[str, str]:
    """Append bipartite soft matching to `graph`, and return the merged `tokens` and `sizes`.

    `tokens` and `keys` have shape (1, token_count, width). `sizes`, of shape (1, token_count, 1), is the
    number of patches that each token represents. The `merge_count` even-indexed tokens whose keys are most
    similar to that of an odd-indexed token are averaged into it, weighted by size.
    """
    even_indices, odd_indices = (np.arange(start, token_count, 2, dtype=np.int64) for start in (0, 1))
    unit_keys = graph.add_node("LpNormalization", graph.add_reshape(keys, token_count, -1), axis=-1)
    similarities = graph.add_node(
        "Gemm",
        graph.add_node("Gather", unit_keys, even_indices),
        graph.add_node("Gather", unit_keys, odd_indices),
        transB=1,
    )
    best_similarities = graph.add_node("ReduceMax", similarities, np.array([1]), keepdims=0)
    _, ranking = graph.add_multi_output_node("TopK", 2, best_similarities, np.array([len(even_indices)]))
    source_indices, unmerged_indices = graph.add_multi_output_node(
        "Split", 2, ranking, np.array([merge_count, len(even_indices) - merge_count])
    )
    target_indices = graph.add_node("Gather", graph.add_node("ArgMax", similarities, axis=1), source_indices)

    # Each row is (size, size * token), so that adding rows merges both.
    rows = graph.add_node("Concat", sizes, graph.add_node("Mul", tokens, sizes), axis=-1)
    rows = graph.add_reshape(rows, token_count, -1)
    even_rows = graph.add_node("Gather", rows, even_indices)
    # A one-hot product, which sums the sources of each target in a deterministic order.
    assignment = graph.add_node("Equal", target_indices, np.arange(len(odd_indices), dtype=np.int64))
    odd_rows = graph.add_node(
        "Gemm",
        graph.add_node("CastLike", assignment, rows),
        graph.add_node("Gather", even_rows, source_indices),
        graph.add_node("Gather", rows, odd_indices),
        transA=1,
    )
    rows = graph.add_node("Concat", graph.add_node("Gather", even_rows, unmerged_indices), odd_rows, axis=0)
    rows = graph.add_reshape(rows, 1, token_count - merge_count, -1)
    merged_sizes = graph.add_node("Slice", rows, np.array([0]), np.array([1]), np.array([-1]))
    sums = graph.add_node("Slice", rows, np.array([1]), np.array([np.iinfo(np.int64).max]), np.array([-1]))
    return graph.add_node("Div", sums, merged_sizes), merged_sizes
