"""The whosees command."""
