"""A home-goods shop whose whole assistant is a policy and tools."""
