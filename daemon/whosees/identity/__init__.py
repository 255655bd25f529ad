"""Record identity: merging by alias, reconciliation of imports, and tombstones."""
