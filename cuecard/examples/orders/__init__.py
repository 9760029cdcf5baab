"""A Chinese online shop: orders come from an HTTP service, and are read as a declared observation."""
