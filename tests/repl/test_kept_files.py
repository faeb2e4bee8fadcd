"""The files that the command keeps for itself: the draft of unsaved work, and the grammar's cache."""

import os

import pytest
from support import ROOT, cwp

from cwplang.repl import commands, drafts, unsaved
from cwplang.repl.screen import Screen
from cwplang.repl.shell import Shell


@pytest.mark.parametrize("typed", ["P(a) <= 0.7", "P(a) <= 0.7\nbounds", "let k = 0.7", ":redo"])
def test_the_draft_is_written_before_a_word_is_said(typed, tmp_path, monkeypatch):
    """A signal can end the process at any moment, and whatever has been acknowledged must be in the draft by then."""
    monkeypatch.setattr(drafts, "state_folder", lambda: tmp_path)
    shell = Shell(confirm=lambda _: True)
    shell.back_up = unsaved.Backup(shell).update
    shell.say("variable a; let k = 0.1\nP(a) >= 0.1")
    shell.say("let other = 0.7")
    commands.perform(shell, ":undo")
    seen = []
    for method in "note", "results":
        monkeypatch.setattr(Screen, method, lambda *_: seen.append(next(tmp_path.glob("*.cwp")).read_text()))
    (commands.perform if typed.startswith(":") else Shell.say)(shell, typed)
    shell.keeper.release()
    assert "0.7" in seen[0]


@pytest.mark.skipif(os.name != "posix", reason="sets the cache's folder")
@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"[]",
        lambda _: b"null",
        lambda _: b"[1,2,3,4,5,6]",
        lambda _: b"[" * 100_000,
        lambda data: data.replace(b'"rank"', b'"rink"'),
    ],
)
def test_a_damaged_grammar_cache_is_built_again(damage, tmp_path):
    def lint():
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path)}
        done = cwp("lint", ROOT / "examples" / "nau.cwp", env=environment)
        return done.returncode, done.stderr

    assert lint() == (0, "")
    (cache,) = tmp_path.rglob("grammar-*.json")
    cache.write_bytes(damaged := damage(cache.read_bytes()))
    assert lint() == (0, "")
    assert cache.read_bytes() != damaged
