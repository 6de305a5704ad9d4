"""`align`: from a workspace's documents to a model, vectors, pairs and topics."""
