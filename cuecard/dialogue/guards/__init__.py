"""Which commands stand, whoever proposed them."""
