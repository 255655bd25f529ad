"""Statistical models: arrays in, arrays out, with no I/O."""
