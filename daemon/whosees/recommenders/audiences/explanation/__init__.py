"""Stage 6: the reasons, warnings and subject ranking that accompany a decision."""
