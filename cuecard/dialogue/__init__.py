"""The dialogue stack and the commands that move it. No I/O happens here."""
