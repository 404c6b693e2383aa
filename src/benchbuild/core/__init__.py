"""The values that every other package uses: items, events, task types and errors."""
