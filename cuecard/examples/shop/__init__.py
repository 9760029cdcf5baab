"""An online shop: guidelines, approved replies and documents, in all three modes."""
