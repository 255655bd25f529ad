"""Recommends groups for friends: suggestions, the backlog, drafts and misfiled friends."""
