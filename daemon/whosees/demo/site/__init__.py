"""A small stand-in for Hubzilla, with invented people. The real adapter runs on it."""
