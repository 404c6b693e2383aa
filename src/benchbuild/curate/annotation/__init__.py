"""What people do with items: judging, editing and writing, and in which order."""
