"""Shows the user what is stored."""
