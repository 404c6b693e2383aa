"""Loading, tokenizing for, scoring with and generating with pretrained models."""
