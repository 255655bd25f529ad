"""Every message between the extension, the command line and the daemon, defined once."""
