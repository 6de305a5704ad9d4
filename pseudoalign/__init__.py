"""Find the same story, and the same topic, across languages."""

import lazy_loader

# The exports are listed in __init__.pyi and load on first use, so that `--help` does not wait for NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
