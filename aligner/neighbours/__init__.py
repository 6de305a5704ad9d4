"""Nearest neighbours: dense and sparse, exact and approximate."""
