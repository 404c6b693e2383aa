"""From a file's bytes to its text: encodings, compression, archives and limits."""
