"""Stage 1: the history of an account, and the evidence that it holds about one photo."""
