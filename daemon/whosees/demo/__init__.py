"""A browser with the extension, on a practice site, in a home that is thrown away."""
