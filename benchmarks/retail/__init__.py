"""A retail assistant from one policy and one set of tools, on cuecard and on `create_agent`."""
