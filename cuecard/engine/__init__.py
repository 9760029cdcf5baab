"""What the nodes work with: an assistant's loaded parts, one turn's scratch, and the logic around a model."""
