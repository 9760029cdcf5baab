"""The turn graph: its edges and its wiring."""
