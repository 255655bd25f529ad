"""Stage 2: the methods that estimate an audience, selected by the request's `method`."""
