"""Reading a language of which cuecard has only a language file."""
