"""From corpora and dialogues to tokenized training examples."""
