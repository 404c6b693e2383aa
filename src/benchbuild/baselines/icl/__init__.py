"""In-context learning: the methods, their examples and their prompts."""
