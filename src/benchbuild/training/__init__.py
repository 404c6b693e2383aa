"""Training loops, checkpoints, adapters and several processes."""
