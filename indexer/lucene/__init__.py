"""Lucene, as pyserini ships it. Importing these modules starts no JVM; using them does."""
