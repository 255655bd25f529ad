"""Image files for tests, and a stub image model whose embedding is an image's mean colour."""

import base64
import io
import struct
import zlib

import numpy as np
from PIL import Image, TiffTags

from whosees.models.onnx_builder import GraphBuilder
from whosees.models.registry import IMAGE_MODEL, IMAGE_MODEL_FILE
from whosees.service.images.backlog import analyze_image_batch
from whosees.service.steps import run_steps


def install_stub_model(models_directory):
    graph = GraphBuilder()
    pixels = graph.add_node("CastLike", graph.add_input("pixels", np.uint8, (224, 224, 3)), np.float32(0))
    mean_color = graph.add_node("ReduceMean", graph.add_reshape(pixels, -1, 3), np.array([0]))
    embedding = graph.add_node("MatMul", mean_color, np.eye(3, 768, dtype=np.float32))
    model_directory = IMAGE_MODEL.get_directory(models_directory)
    model_directory.mkdir(parents=True)
    graph.save_model(
        graph.add_node("LpNormalization", embedding), (1, 768), model_directory / IMAGE_MODEL_FILE
    )


def create_png(color, **options):
    output = io.BytesIO()
    Image.new("RGB", (300, 200), color).save(output, "PNG", **options)
    return output.getvalue()


def create_png_chunk(name, payload):
    return len(payload).to_bytes(4) + name + payload + zlib.crc32(name + payload).to_bytes(4)


def create_png_bomb(side):
    header = create_png_chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + create_png_chunk(b"IDAT", zlib.compress(bytes(10**6)))


def create_tiff(fields, payload=b""):
    """`fields` are (tag, type, count, value); a value of None is the offset of `payload`."""
    offset = 14 + 12 * len(fields)
    entries = (struct.pack("<HHII", *field[:3], offset if field[3] is None else field[3]) for field in fields)
    return b"II*\0" + struct.pack("<IH", 8, len(fields)) + b"".join(entries) + bytes(4) + payload


def create_overlapping_tiff(field_count=250, byte_count=4_000_000):
    """Return a TIFF whose `field_count` fields all point to the same `byte_count` bytes."""
    fields = [(1_000 + index, TiffTags.UNDEFINED, byte_count, None) for index in range(field_count)]
    return create_tiff(fields, bytes(byte_count))


def encode_base64(data):
    return base64.b64encode(data).decode()


def encode_embedding(*values):
    """Return the base64 embedding that starts with `values`, followed by zeros."""
    return encode_base64(np.pad(values, (0, 768 - len(values))).astype("<f2").tobytes())


RED_EMBEDDING, BLUE_EMBEDDING = encode_embedding(1, 0, 0), encode_embedding(0, 0, 1)


def build_photo(id_, color="red", **fields):
    return {"id": id_, "image": encode_base64(create_png(color)), **fields}


def analyze_pending_images(service):
    """Do the daemon's background work on the in-process `service`, and return the image count."""
    return sum(iter(lambda: run_steps(service.store, analyze_image_batch(service.store)), 0))


def count_pending_images(service):
    return service.post("/v1/status")["pending_image_count"]


def list_image_kinds(store):
    """Return the kind of each row of `store` that holds an image file, sorted."""
    return sorted(row.kind for row in store.read_all_rows() if row.kind in ("thumbnail", "pending-image"))
