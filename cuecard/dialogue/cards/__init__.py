"""Review cards, and the preferences that are learned from finished flows."""
