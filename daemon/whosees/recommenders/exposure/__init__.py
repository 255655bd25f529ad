"""Reports who can see the photos that are already posted."""
