"""Stores what the importers parse, from a command or from a browser's upload."""
