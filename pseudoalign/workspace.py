from .operations.aligning import Aligning
from .operations.documents import Documents
from .operations.pairing import Pairing


class Workspace(Documents, Aligning, Pairing):
    """A folder of documents in several languages, and the vector space that joins them."""
