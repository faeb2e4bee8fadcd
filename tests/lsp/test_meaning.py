"""The editor's renames and hovers keep to what the model means, and each open file keeps its own text."""

import pytest

import cwplang
from cwplang.control import Control
from cwplang.files import identity
from cwplang.lsp import hover, references
from cwplang.lsp.project import Project
from cwplang.lsp.server import Declined

pytestmark = pytest.mark.asyncio


def opened(text, folder):
    project, uri = Project(3600, lambda *_: None, lambda: None), (folder / "m.cwp").as_uri()
    project.edit(uri, 1, text.replace("‸", ""))
    return project, project.model_of(uri), text.index("‸")


async def hovered(text, folder):
    project, analysis, offset = opened(text, folder)
    sections = await hover.hover(analysis, analysis.source, offset)
    project.stop()
    return "\n".join(section.text for section in sections)


async def renamed(text, name, folder):
    project, analysis, offset = opened(text, folder)
    place = (await analysis.symbols()).at(analysis.source, offset).span
    project.stop()
    return references.renamed(references.usage(place, project.buffers, [], Control()), name, Control())


ROWS = 'variable a: ‸dry, wet\nvariable b\nP(b) = 0.3\nfor r from "t.csv" {{ {} }}\n'


@pytest.mark.parametrize(
    "statement",
    [
        "decision d[r.n] = b * (if r.k = dry then 9 else 1)",
        "E(b * (if r.k = dry then 9 else 1)) <= 0.5",
        "P(wet | if r.k = dry then b else not b) <= 0.5",
        "bounds E(b * (if r.k = dry then 9 else 1))",
    ],
)
async def test_a_name_that_a_table_also_holds_is_not_renamed(statement, tmp_path):
    (tmp_path / "t.csv").write_text("n,k\n1,dry\n2,other\n")
    with pytest.raises(Declined, match="a table"):
        await renamed(ROWS.format(statement), "arid", tmp_path)


async def test_a_word_that_a_table_only_happens_to_hold_is_renamed(tmp_path):
    (tmp_path / "t.csv").write_text("n,note\n1,dry\n")
    assert len(await renamed(ROWS.format("decision d[r.n] = dry"), "arid", tmp_path)) == 2


PANEL = "variable a\nexpert ann { P(a) = 0.2 }; expert bob { P(a) = 0.8 }\ndecision x = a; decision y = 0.4\n"


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("bounds ‸P(a) by ann", "By ann alone: P(a) is 0.2."),
        ("infer ‸P(a) >= 0.5 by bob", "By bob alone: P(a) is 0.8."),
        ("bounds ‸P(a) at 0.5 by ann", "between 0.1 and 0.6"),
        ("explain ‸y by ann", "By ann alone: y has distance 0: rank 1"),
        ("explain ‸y given a", "Given a: y"),
        ("bounds ‸P(a)", "This answer averages experts who disagree"),
    ],
)
async def test_a_hover_goes_by_the_querys_clauses(query, said, tmp_path):
    assert said in await hovered(PANEL + query, tmp_path)


@pytest.mark.parametrize(
    "middle",
    [
        "weighting prelec(0.5)\nbounds ‸W(a)",
        'include "w.cwp"\nexpert ann { weighting prelec(0.8) }\nbounds ‸W(a)',
        "weighting prelec(0.8)\nexpert ann { weighting prelec(0.5); ‸W(a) <= 0.9 }",
    ],
)
async def test_a_hover_uses_the_weighting_that_holds_there(middle, tmp_path):
    (tmp_path / "w.cwp").write_text("weighting prelec(0.5)")
    expected = cwplang.run("variable a; P(a) = 0.1; weighting prelec(0.5); bounds W(a)")[0].headline
    assert expected in await hovered(f"variable a\nP(a) = 0.1\n{middle}\nweighting prelec(2)", tmp_path)


@pytest.mark.parametrize(
    ("text", "caution"),
    [
        ("variable a; carnap lambda = 1 {}; observe a: 2; decision ‸x = a; decision y = 0.1", "sampling error"),
        ("variable a; decision ‸x = a; decision y = 0.1", "Warning: no judgment"),
        ("variable a, b; P(a) = 0; P(b) = 0.5; decision x = b; decision y = 0.1; explain ‸x given a", "rule out a"),
        ("variable a; ‸P(a) >= 0.6; P(a) <= 0.2", "rests on judgments that contradict each other"),
    ],
)
async def test_a_hover_gives_the_answers_cautions(text, caution, tmp_path):
    assert caution in await hovered(text, tmp_path)


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ("bounds ‸quantile(x, 75%)", "is 65"),
        ("let a = x; let b = 40; decision ‸d = pick(a, b | x > 40)", "d[b, a] has distance 0"),
        ("for k in [10, 15] { ‸quantile(x, k / 50) = k }", "P(x <= 15) is 0.3"),
    ],
)
async def test_a_hover_works_out_a_continuous_variable(last, said, tmp_path):
    assert said in await hovered(f"continuous x in [0, 100]; even x; median(x) = 30\n{last}", tmp_path)


@pytest.mark.parametrize("closed", [0, 1])
async def test_closing_one_path_to_a_file_leaves_the_other_open(closed, tmp_path):
    (tmp_path / "m.cwp").touch()
    (tmp_path / "link.cwp").symlink_to("m.cwp")
    shown = {}

    def publish(source, findings):
        shown[project.buffers[identity(source.name)].uri] = [each.span.text for each in findings]

    project, uris = Project(3600, publish, lambda: None), [(tmp_path / name).as_uri() for name in ("m.cwp", "link.cwp")]
    for number, uri in enumerate(uris):
        project.edit(uri, 1, f"variable a\nP(slip{number}) = 1")
    for uri in uris:
        await project.model_of(uri).solved()
    assert shown == {uris[0]: ["slip0"], uris[1]: ["slip1"]}

    project.close(uris[closed])
    left = uris[1 - closed]
    await project.model_of(left).solved()
    assert shown == {uris[closed]: [], left: [f"slip{1 - closed}"]}
    assert [buffer.uri for buffer in project.buffers.values()] == [left]
    assert not project.is_copy(left)
