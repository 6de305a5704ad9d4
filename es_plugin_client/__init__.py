"""Vectors in Elasticsearch, and the Kibana objects that inspect them."""
