"""Links between the records of one person in several accounts. They are derived, and never merge records."""
