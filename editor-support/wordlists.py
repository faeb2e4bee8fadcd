"""Rewrites the editors' lists of words from `cwplang.vocabulary`. Run it after adding a keyword or a function."""

import re
from collections.abc import Iterator, Set
from pathlib import Path

from cwplang.vocabulary import CLAIMS, DECLARATIONS, FUNCTIONS, OPTIONS, QUERIES, STATEMENTS, TERMS

_OTHERS = STATEMENTS - DECLARATIONS - CLAIMS - QUERIES - {"for"}
_CHOICES = {"maximin": set(OPTIONS["choose"]), "prelec": set(OPTIONS["weighting"]), "sqrt": FUNCTIONS}

_LISTS: dict[tuple[str, str], dict[str, Set[str]]] = {
    ("vim/syntax/cwp.vim", "|"): {
        "decisions": DECLARATIONS,
        "independent": _OTHERS,
        "tradeoff": CLAIMS,
        "rank": QUERIES,
        **_CHOICES,
    },
    ("emacs/cwp-mode.el", " "): {
        "decisions": DECLARATIONS,
        "independent": _OTHERS | CLAIMS,
        "rank": QUERIES,
        "sqrt": TERMS | FUNCTIONS,
    },
    # The words that are left out here have rules of their own.
    ("vscode/syntaxes/cwp.tmLanguage.json", "|"): {
        "decisions": DECLARATIONS - {"let", "decision", "variable", "stakes", "settle", "weighting"},
        "independent": _OTHERS - {"assume", "carnap", "expert"},
        "rank": QUERIES - {"infer", "check", "reconcile", "value", "choose"},
        **_CHOICES,
    },
}
"""For each file and what parts its words: each list, by a word that it always holds."""


def rewritten() -> Iterator[tuple[Path, str]]:
    """Each file, with the text that it should have."""
    for (name, separator), lists in _LISTS.items():
        path, between = Path(__file__).parent / name, re.escape(separator)
        text = path.read_text("utf-8")
        for known, words in lists.items():
            run = rf"""(?<=["'(:])(?:\w+{between})*{known}(?:{between}\w+)*(?=["')])"""
            text, count = re.subn(run, separator.join(sorted(words)), text)
            if count != 1:
                raise ValueError(f"{name} has {count} lists with {known} in them")
        yield path, text


if __name__ == "__main__":
    for path, text in rewritten():
        path.write_text(text, "utf-8")
