"""Converts an account's records to the matrices that the estimators take."""
