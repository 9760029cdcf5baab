"""The stack of flows: its steps, repairs and tool calls."""
