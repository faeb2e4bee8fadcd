"""What editor-support/ holds, against the grammar and in the real editors. Its own Makefile tests the TextMate scopes."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from support import CWP, ROOT

from cwplang import __version__, vocabulary
from cwplang.diagnostics import Source
from cwplang.syntax.formatter import formatted
from cwplang.syntax.grammar import keywords

SUPPORT = ROOT / "editor-support"
CALLS = vocabulary.TERMS | vocabulary.FUNCTIONS
OPTIONS = {option for options in vocabulary.OPTIONS.values() for option in options}

CLASH = "states 𝛉, b\nP(𝛉) >= 0.6\nP(b) >= 0.6\nbounds P(𝛉)\n"
INDENTED = 'expert "{" {  # (\n    P(a) in [\n        0.1, 0.2,\n    ]\n}\nrank\n'

# Every keyword in a place where it is one, and some of them as names, which are marked.
SAMPLE = """\
states a; variable b: 1..3 step 1; let ‹rank = true xor false; decision d = 1; decisions from "a.csv"
states from "a.csv" as c ignore "b"; observe from "a.csv" count n
stakes loss; settle evenly; include "a.cwp"; utility on [0, 1] { tradeoff 0 to 1 ~ 0 to 1 }; weighting prelec fit [0.1: 0.2]
assume uniform b within 1; infer prefer d to d; bet 1 on a ~ 1; independent a, b given c
carnap b lambda = 2 {}; observe a; audit { after a: P(a) = 1 }; expert e weight 2 { P(a) = 1 regardless of b }
for i in b { let x = if not a and a or a implies a then ‹value else ‹within + ‹fit + ‹lambda + ‹orange + ‹éor }
check utility; reconcile; rank by e; bounds at 0; mbr P(‹E); posterior; show; explain d
continuous z in [1, 2]; even z; quantiles z [0.5: 1.5]; let y = ‹even
chance ‹near given b; unknown u in [0, 1] near 0; unknowns from "a.csv"
choose; ask; value of b; sweep ‹weight in b; panel
title "a"; unit "b"; recommend; tornado P(‹unit)
"""


def read(path):
    return (SUPPORT / path).read_text("utf-8")


def require(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


def words_in(patterns):
    """The words that regular expressions spell out."""
    return set(re.findall(r"[A-Za-z_]+", re.sub(r"\\.|\[[^\]]*\]", " ", re.sub(r"\\[\[\]]", "", " ".join(patterns)))))


def test_the_lists_of_words_are_those_of_the_vocabulary():
    for path, text in runpy.run_path(str(SUPPORT / "wordlists.py"))["rewritten"]():
        assert path.read_text("utf-8") == text, "run editor-support/wordlists.py"


def test_the_textmate_grammar_has_exactly_the_language_s_words():
    patterns = re.findall(r'"(?:match|begin)": (".*"),?\n', read("vscode/syntaxes/cwp.tmLanguage.json"))
    assert words_in(map(json.loads, patterns)) == keywords() | CALLS | OPTIONS


def test_the_vim_syntax_has_exactly_the_language_s_words():
    text = read("vim/syntax/cwp.vim")
    patterns = re.findall(r"(?m)^call s:Word\(.*, '(.*)', '.*'\)$", text) + re.findall(r"syntax keyword \w+ (.*)", text)
    assert words_in(patterns) == keywords() | CALLS | OPTIONS


def test_the_emacs_mode_has_exactly_the_language_s_keywords():
    patterns = re.findall(r'\(cwp--(?:words|opening|clause "[^"]*") "([^"]*)"', read("emacs/cwp-mode.el"))
    assert words_in(patterns) == keywords() | CALLS


@pytest.mark.parametrize("snippet", json.loads(read("vscode/snippets.json")).values(), ids=lambda each: each["prefix"])
def test_snippets_expand_to_the_canonical_style(snippet):
    text = "\n".join(snippet["body"]).replace("\t", "    ").replace("$0", "P(a) = 1") + "\n"
    defaults = dict(re.findall(r"\$\{(\d+):([^}]*)\}", text))
    text = re.sub(r"\$\{(\d+):[^}]*\}|\$(\d+)", lambda stop: defaults[stop[1] or stop[2]], text)
    assert formatted(Source("snippet", text)) == (text, ())


def test_the_extension_and_the_mode_have_the_package_s_version():
    assert json.loads(read("vscode/package.json"))["version"] == __version__
    assert f";; Version: {__version__}\n" in read("emacs/cwp-mode.el")


def test_helix_is_given_the_server():
    settings = tomllib.loads(read("helix/languages.toml"))
    [language] = settings["language"]
    assert [settings["language-server"][name] for name in language["language-servers"]] == [
        {"command": "cwp", "args": ["lsp"]}
    ]


# In the editors


@pytest.fixture
def launch(tmp_path):
    """Runs an editor on a model, with this checkout's cwp on the PATH. Gives what it wrote to `found.json`."""
    program = tmp_path / "bin dir" / "cwp"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.join(CWP)} "$@"\n')
    program.chmod(0o755)
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    environment = (
        os.environ | homes | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
    )

    def launch(command, model, script):
        require(shutil.which(command[0]), command[0])
        (tmp_path / "model.cwp").write_text(model, "utf-8")
        (tmp_path / "script").write_text(script, "utf-8")
        ended = subprocess.run(
            command,
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert (tmp_path / "found.json").exists(), ended.stdout + ended.stderr
        return json.loads((tmp_path / "found.json").read_text("utf-8"))

    return launch


def in_vim(launch, editor, model, script, settings="let g:cwp_lsp = 0"):
    """The script leaves its result in `found`."""
    start = f"""
        set nocompatible noswapfile encoding=utf-8
        let &runtimepath = {json.dumps(str(SUPPORT / "vim"))} . ',' . &runtimepath
        {settings}
        filetype plugin indent on
        syntax on
        edit model.cwp
    """
    end = "\ncall writefile([json_encode(found)], 'found.json')\n"
    mode = ["--headless"] if editor == "nvim" else ["-es", "-V1"]
    return launch(
        [editor, *mode, "-u", "NONE", "-i", "NONE", "-S", "script", "-c", "qall!"], model, start + script + end
    )


def assert_highlights(is_highlighted):
    """`is_highlighted` has a truth value for each character of the sample, line by line."""
    seen = set()
    for marked, flags in zip(SAMPLE.splitlines(), is_highlighted, strict=True):
        for word in re.finditer(r"‹?[^\W\d]\w*", marked):
            start = word.start() - marked.count("‹", 0, word.start())
            if word[0] in keywords():
                assert flags[start], word[0]
                seen.add(word[0])
            elif word[0][0] == "‹":
                assert not any(flags[start : start + len(word[0]) - 1]), word[0]
    assert seen == keywords()


@pytest.mark.parametrize("editor", ["vim", "nvim"])
def test_vim_highlights_keywords_only_where_they_are_keywords(launch, editor):
    script = """
        let Group = {row, at -> synIDattr(synID(row, byteidx(getline(row), at) + 1, 1), 'name')}
        let found = map(range(1, line('$')), {_, row -> map(range(strchars(getline(row))), {at -> g:Group(row, at)})})
    """
    *sample, signs, _, inner = in_vim(launch, editor, SAMPLE.replace("‹", "") + '1..2×x2 "#"# a\n[\nrank', script)
    assert_highlights([[group not in ("", "cwpBrackets") for group in line] for line in sample])
    assert "".join(group[3:4] or "-" for group in signs) == "NOONO---SSSCCC"
    assert set(inner) == {"cwpBrackets"}


@pytest.mark.parametrize("editor", ["vim", "nvim"])
def test_vim_indents_and_formats(launch, editor):
    script = """
        normal! gg=G
        let found = [&filetype, getline(1, '$')]
        for text in [['states 𝛉,b', '', '', ''], ['states a,,b']]
          %delete
          call setline(1, text)
          CwpFormat
          call add(found, getline(1, '$'))
        endfor
    """
    found = in_vim(launch, editor, re.sub(r"(?m)^ +", "", INDENTED), script)
    assert found == ["cwp", INDENTED.splitlines(), ["states 𝛉, b"], ["states a,,b"]]


def test_neovim_shows_conflicts_and_answers_and_applies_the_fix(launch):
    script = """
lua << END
local function soon(test) assert(vim.wait(120000, test, 20)) end
local function answer()
  if vim.fn.has("nvim-0.10") == 1 then
    local hint = vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
    return hint and hint.inlay_hint.label
  end
  local lens = vim.lsp.codelens.get(vim.api.nvim_get_current_buf())[1]
  return lens and lens.command.title
end
soon(function() return #vim.diagnostic.get(0) == 2 and answer() end)
local found = { vim.tbl_map(function(each) return { each.lnum, each.end_col } end, vim.diagnostic.get(0)), answer() }
vim.ui.select = function(actions, _, choose) choose(actions[1]) end
vim.api.nvim_win_set_cursor(0, { 2, 0 })
vim.lsp.buf.code_action()
soon(function() return #vim.diagnostic.get(0) == 0 end)
vim.g.found = found
END
call add(found, getline(2, 3))
"""
    places, answer, lines = in_vim(launch, "nvim", CLASH, script, "let g:cwp_budget = 100")
    assert places == [[1, len("P(𝛉) >= 0.6".encode())], [2, 11]]
    assert answer.startswith("→ P(𝛉) lies between 0.4 and 0.6")
    assert [line.partition("  #")[0] for line in lines] == ["P(𝛉) >= 0.5", "P(b) >= 0.5"]


def test_vim_shows_conflicts_through_ale(launch):
    ale = require(next(Path("/usr/share").glob("vim*/**/plugin/ale.vim"), None), "ALE (Debian's vim-ale)")
    settings = f"let g:cwp_budget = 100 | set runtimepath+={ale.parents[1]} | runtime plugin/ale.vim"
    script = """
        ALELint
        for _ in range(2400)
          let found = map(copy(ale#engine#GetLoclist(bufnr())), {_, each -> [each.lnum, each.code]})
          if !empty(found) | break | endif
          sleep 50m
        endfor
    """
    assert in_vim(launch, "vim", CLASH, script, settings) == [[2, "conflict"], [3, "conflict"]]


def in_emacs(launch, model, expression):
    script = f"""
        (require 'json)
        (require 'cwp-mode)
        (find-file "model.cwp")
        (let ((found {expression})) (with-temp-file "found.json" (insert (json-encode found))))
    """
    return launch(["emacs", "--batch", "-L", SUPPORT / "emacs", "-l", "script"], model, script)


def test_emacs_highlights_keywords_only_where_they_are_keywords(launch):
    text = SAMPLE.replace("‹", "")
    expression = (
        "(progn (font-lock-ensure) (mapcar (lambda (at) (get-text-property at 'face)) (number-sequence 1 (point-max))))"
    )
    faces = in_emacs(launch, text, f"(vconcat {expression})")
    assert_highlights([faces[line.start() : line.end()] for line in re.finditer(".+", text)])


def test_emacs_indents(launch):
    expression = "(progn (indent-region (point-min) (point-max)) (buffer-string))"
    assert in_emacs(launch, re.sub(r"(?m)^ +", "", INDENTED), expression) == INDENTED
