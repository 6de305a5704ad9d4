"""Sentence pairs: from raw text to a translation memory, and back."""
