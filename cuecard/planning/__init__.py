"""What is put to the chat model and read back: prompts, schemas and answers."""
