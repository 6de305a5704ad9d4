from .operations.elastic import Elastic
from .operations.showing import Showing


class Workspace(Showing, Elastic):
    """A folder of documents in several languages, and the vector space that joins them."""
