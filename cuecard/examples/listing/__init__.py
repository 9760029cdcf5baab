"""A travel merchant's copilot, in Chinese: review cards, undo, a checklist and preferences."""
