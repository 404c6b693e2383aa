"""People's consent and credit, and erasing a name or a text."""
