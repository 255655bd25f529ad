"""Estimators of a photo's audience. Their inputs and outputs are arrays."""
