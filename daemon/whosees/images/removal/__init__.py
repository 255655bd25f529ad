"""Copies an image file without its metadata, and without re-encoding its pixels.

Each format has an allowlist of the parts that affect rendering. Exiv2 is not used: it cannot write HEIF or
GIF, and it keeps what it does not know, such as a motion photo's video, which has a position of its own.
"""
