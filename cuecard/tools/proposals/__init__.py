"""What code does with a model's calls before anyone is asked: whose ids they are, and what those name."""
