"""whosees: group and audience suggestions, learned and kept on the user's own computer."""
