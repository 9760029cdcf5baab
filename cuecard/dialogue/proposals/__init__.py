"""Work with no fixed order: the model looks things up and proposes calls, and code asks, runs and tells."""
