"""The import journal: what each import did to each record, so that any import can be undone."""
