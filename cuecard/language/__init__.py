"""Everything that reads or writes a human language."""
