"""What reviewers say: marks on pairs, and documents moved between stories. None of it waits for a writer."""
