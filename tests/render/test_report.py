"""`cwp report` and the notebook's fragment: what the page holds, and what is left alone when it can't be made."""

import os
import re
from html.parser import HTMLParser

import pytest
from support import ROOT

from cwplang.cli.main import execute
from cwplang.diagnostics import Source
from cwplang.lp.constraints import Unverified
from cwplang.render import page
from cwplang.render.answers import describe
from cwplang.render.figures.kinds import KINDS
from cwplang.render.figures.sheet import Sheet
from cwplang.render.prose import Paragraph, Table
from cwplang.session import Session

COIN = "variable heads\nlet prize = 3\ndecision bet = prize * heads - 1\ndecision pass = 0\nP(heads) in [0.4, 0.6]\n"
CLASH = "states a, b\nP(a) >= 0.7\nP(b) >= 0.6\n"


class Page(HTMLParser):
    """The text under each id, and every tag."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self._open = [], {"": ""}, []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag not in ("meta", "link", "img", "source"):
            self._open.append((tag, dict(attributes).get("id")))

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag

    def handle_data(self, data):
        for name in ["", *(name for _, name in self._open if name)]:
            self.text[name] = self.text.get(name, "") + data

    def all(self, wanted, attribute):
        return [attributes.get(attribute) for tag, attributes in self.tags if tag == wanted]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def report(folder, text, *options):
    (folder / "model.cwp").write_text(text, encoding="utf-8", newline="")
    assert execute(["report", str(folder / "model.cwp"), *options]) == 0
    return Page((folder / "model.html").read_text(encoding="utf-8"))


def answers(text):
    return Session().run(Source("model.cwp", text)).results


@pytest.mark.parametrize("query", ["check", "reconcile", "rank", "choose", "show", "mbr P(theta1)", "explain D4"])
def test_a_fragment_has_the_terminals_words_and_links_nowhere(query):
    result = answers((ROOT / "examples" / "nau.cwp").read_text() + query)[-1]
    fragment, (headline, blocks) = Page(page.fragment(result)), describe(result)
    expected = [headline]
    for block in blocks:
        if isinstance(block, Paragraph):
            expected += block.text.replace("`", "").split("\n")
        elif isinstance(block, Table):
            expected += [cell for row in (block.headings, *block.rows) for cell in row if isinstance(cell, str)]
    assert [each for each in expected if each not in fragment.text[""]] == []
    assert list(fragment.text) == [""]
    assert fragment.all("a", "href") == []


def test_a_fragments_styles_apply_only_inside_it():
    style = page.fragment(answers(CLASH)[0]).partition("<style>")[2].partition("</style>")[0]
    selectors = [each for line in style.splitlines() if "{" in line for each in line.partition("{")[0].split(",")]
    assert len(selectors) > 10
    assert {each.split()[0] for each in selectors} == {".cwp"}


def test_names_stay_text(folder):
    name = "<script>x</script>&amp; $x$ [red] `a` {{ 1 }} 売却"
    found = report(folder, f'{COIN}decision "{name}\x1b\u202e" = 9 # </code><b>\nrank', "--title", "<i>\udcff")
    assert f'Choose "{name}\\x1b\\u202e".' in found.text["conclusion"]
    assert found.text["model"].count(name) == 1
    assert r"<i>\udcff" in found.text[""]
    assert {tag for tag, _ in found.tags} & {"script", "b", "i"} == set()


def test_the_page_says_all_that_its_answers_rest_on(folder):
    (folder / "cases.csv").write_text("heads\ntrue\n")
    text = COIN + 'P(heads) > 0\ncarnap lambda = 9 {}\nobserve from "cases.csv"\n'
    found = report(folder, text, "--set", "prize=1/3", "-q", "value given heads")
    assert "prize = 1/3" in found.text["conclusion"]
    assert "Warning (line 6): this says nothing" in found.text["conclusion"]
    assert "value given heads" in found.text["file-2-line-1"]
    assert "not shown here: cases.csv." in " ".join(found.text["model"].split())
    assert str(folder) not in found.text[""]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_conflicts_link_to_their_lines_in_any_file(folder, end):
    (folder / "parts").mkdir()
    (folder / "parts" / "more.cwp").write_text(
        "# \x0c\u2028\n\n\n\nP(b) >= 0.6\n".replace("\n", end), "utf-8", newline=""
    )
    found = report(folder, 'states a, b\nP(a) >= 0.7\ninclude "parts/more.cwp"\ncheck\n'.replace("\n", end))
    marked = [attributes["id"] for _, attributes in found.tags if attributes.get("class") == "conflict"]
    assert [found.text[each].removesuffix("in a conflict: answer 1") for each in marked] == [
        "P(a) >= 0.7",
        "P(b) >= 0.6",
    ]
    assert {f"#{each}" for each in marked} <= set(found.all("a", "href"))
    assert os.path.join("parts", "more.cwp:5") in found.text["conclusion"]


def test_a_line_links_back_to_each_check_that_finds_it_in_a_conflict(folder):
    found = report(folder, CLASH + "check\nvariable c\nP(c) >= 0.6; P(c) <= 0.4\ncheck")
    assert re.findall(r"answer (\d)", found.text["file-1-line-2"]) == ["1", "2"]
    assert re.findall(r"answer (\d)", found.text["file-1-line-6"]) == ["2"]


def test_a_contradiction_gets_a_check_of_the_model_that_has_it(folder):
    found = report(folder, "states a, b\nP(a) >= 0.7\ncheck\nP(b) >= 0.6\nbounds\nbounds P(a)")
    assert "can't all hold" in found.text["answer-3"]
    assert "answer-5" not in found.text
    assert set(re.findall(r'href="#([-\w]+)">check</a> shows why', (folder / "model.html").read_text())) == {"answer-3"}


@pytest.mark.parametrize("query", ["", "reconcile"])
def test_the_reader_is_sent_only_to_answers_that_the_page_holds(folder, query):
    found = report(folder, f"{CLASH}check\n{query}").text["answer-1"]
    assert "Other queries still answer." in found
    assert ("reconcile gives the least change" in found) == bool(query)


def test_the_page_says_where_the_model_changes_between_answers(folder):
    text = "variable heads\ncarnap lambda = 2 {}\nbounds\nlet n = 3\nshow\nobserve heads: n\nbounds\nshow"
    changes = re.findall(r"The model changes here, starting at (.*?)\.", report(folder, text).text[""])
    assert changes == ["line 6: observe heads: n"] * 2  # In the list of answers, and between the two.


def test_a_figure_that_a_phone_has_no_room_for_scrolls_at_its_full_size(monkeypatch):
    def draw(_):
        axes = (sheet := Sheet("A row of boxes", 1)).subplots()
        for at in range(5):
            axes.text(at / 5, 0.5, "a long label")
        return sheet

    monkeypatch.setitem(KINDS, "bounds", {"boxes": draw, **KINDS["bounds"]})
    found = Page(page.report("", answers(CLASH + "bounds"), page.Inputs([Source("model.cwp", CLASH)])))
    figures = [(tag, list(attributes)) for tag, attributes in found.tags if tag in ("figure", "source")]
    assert figures[-3:] == [("figure", ["data-scrolls"]), ("figure", []), ("source", ["media", "srcset"])]


def test_a_long_file_keeps_the_lines_that_are_cited(folder):
    found = report(folder, "\n" * 5100 + CLASH + "\n" * 10 + "check")
    assert "P(a) >= 0.7" in found.text["file-1-line-5102"]
    assert "Lines left out here: 101." in found.text["model"]
    assert [each for each in found.all("a", "href") if each[1:] not in found.text] == []


def test_a_table_has_more_rows_than_a_terminals(folder):
    found = report(folder, "variable n: 1..300\nuniform n\nshow")
    assert len(found.all("tr", "class")) > 600
    assert "left out" not in found.text["answer-1"]


def test_the_page_is_the_same_each_time_and_can_go_to_standard_output(folder, capsysbinary):
    report(folder, COIN)
    assert capsysbinary.readouterr().out.strip().endswith(b"model.html")
    assert execute(["report", "model.cwp", "-o", "-"]) == 0
    assert capsysbinary.readouterr().out == (folder / "model.html").read_bytes()


@pytest.mark.parametrize(
    ("text", "failure", "status"),
    [(COIN + "P(tails) = 1", None, 1), (COIN, Unverified("no proof"), 3), (COIN, KeyboardInterrupt(), 130)],
)
def test_a_failed_run_leaves_the_old_report(folder, monkeypatch, text, failure, status):
    def fail(*_):
        raise failure

    monkeypatch.setattr("cwplang.queries.rank.answer", fail)
    (folder / "model.cwp").write_text(text)
    (folder / "model.html").write_text("the old report")
    assert execute(["report", "model.cwp"]) == status
    assert (folder / "model.html").read_text() == "the old report"
    assert sorted(os.listdir()) == ["model.cwp", "model.html"]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("model.txt", "would replace model.txt"),
        ("link.html", "would replace model.txt"),
        ("part.txt", "would replace part.txt"),
        ("payoffs.csv", "would replace payoffs.csv"),
        ("other.cwp", "a model's name"),
        ("report.pdf", "print it from a browser"),
        (".", "is a folder"),
        ("missing/report.html", "there is no folder missing"),
    ],
)
def test_an_output_that_would_do_harm_is_refused(folder, capsys, output, message):
    texts = {
        "model.txt": 'decisions from "payoffs.csv"\ninclude "part.txt"\ncheck',
        "part.txt": "P(a) >= 0.5",
        "payoffs.csv": "name,a,b\nx,1,0\n",
        "other.cwp": COIN,
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    os.link("model.txt", "link.html")
    assert execute(["report", "model.txt", "-o", output]) == 2
    assert message in " ".join(capsys.readouterr().err.split())
    assert {name: (folder / name).read_text() for name in texts} == texts
