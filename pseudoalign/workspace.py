from .operations.elastic import Elastic
from .operations.lexicon import Lexicons
from .operations.showing import Showing


class Workspace(Showing, Lexicons, Elastic):
    """A folder of documents in several languages, and the vector space that joins them."""
