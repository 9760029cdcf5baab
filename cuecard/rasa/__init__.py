"""Everything that exists only for Rasa projects: reading their files and running their actions."""
