"""Says what tells image classes apart, and finds the subclasses that a label hides.

`python -m fieldmark` runs the `fieldmark` command.
"""

from importlib.metadata import version

__version__: str = version("fieldmark")
