"""Writes the text embeddings of the image concepts. Needs torch and transformers.

    python -m tests.training.embed_image_prompts

Only concepts whose prompts changed are recomputed. Run `tests.training.train_image_weights` afterwards.
"""

import argparse
from pathlib import Path

import numpy as np

from tests.training.siglip_reference import embed_texts
from whosees.images.vocabulary import TEXT_EMBEDDINGS_FILE, load_concepts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, help="a local copy of the model's repository")
    arguments = parser.parse_args()
    embeddings = {}
    if TEXT_EMBEDDINGS_FILE.exists():
        with np.load(TEXT_EMBEDDINGS_FILE) as saved:
            embeddings = dict(zip(saved["keys"].tolist(), saved["embeddings"], strict=True))
    concepts = load_concepts()
    if changed := [concept for concept in concepts if concept.embedding_key not in embeddings]:
        prompts = [prompt for concept in changed for prompt in concept.prompts]
        texts = [f"a photo of {prompt}." for prompt in prompts]
        prompt_embeddings = dict(zip(prompts, embed_texts(texts, arguments.checkpoint), strict=True))
        for concept in changed:
            total = sum(prompt_embeddings[prompt] for prompt in concept.prompts)
            embeddings[concept.embedding_key] = total / np.linalg.norm(total)
    keys = [concept.embedding_key for concept in concepts]
    np.savez_compressed(
        TEXT_EMBEDDINGS_FILE, keys=keys, embeddings=np.array([embeddings[key] for key in keys], np.float16)
    )
    print(f"Embedded {len(changed)} of {len(concepts)} concepts.")


if __name__ == "__main__":
    main()
