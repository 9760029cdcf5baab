"""How much an assistant learns from its stored turns."""
