"""What an assistant is, and how it is read from YAML."""
