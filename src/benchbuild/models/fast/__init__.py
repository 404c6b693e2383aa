"""Fast paths, which replace parts of transformers and torch with the same results."""
