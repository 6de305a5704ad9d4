"""Pairs of documents: those given, marked and found, and `evaluate`."""
