"""The browser extension's files. This makes them part of the installed package."""
