"""Pictures of the turn graph and of flows, and HTML for notebooks. All of it is made offline."""
