"""One module a command. Each exposes `command`, and imports anything heavy only when it runs."""
