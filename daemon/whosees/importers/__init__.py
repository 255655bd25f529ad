"""Parses site exports into observations."""
