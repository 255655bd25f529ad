"""Encrypted persistence of accounts and their records."""
