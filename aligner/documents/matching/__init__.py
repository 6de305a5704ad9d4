"""Pairs of documents, and how far each can be trusted."""
