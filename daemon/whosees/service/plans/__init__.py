"""Changes to groups that the site does not have yet."""
