"""Pretrained models: download and storage."""
