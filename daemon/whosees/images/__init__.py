"""Image decoding and metadata."""
