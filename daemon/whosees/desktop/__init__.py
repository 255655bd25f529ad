"""Desktop integration: browsers, pairing, autostart, the daemon process, diagnostics and uninstalling."""
