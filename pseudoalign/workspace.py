from .operations.base import Operations


class Workspace(Operations):
    """A folder of documents in several languages, and the vector space that joins them."""
