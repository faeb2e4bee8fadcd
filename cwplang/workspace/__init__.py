"""A model built a few statements at a time. It is always a text without errors, which could be saved and run."""

from cwplang.workspace.editing import MOST_UNDONE, Change, Workspace
from cwplang.workspace.entries import Entry

__all__ = ["MOST_UNDONE", "Change", "Entry", "Workspace"]
