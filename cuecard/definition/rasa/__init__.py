"""A Rasa project's folder, read by Rasa's conventions into the same definition as any other."""
