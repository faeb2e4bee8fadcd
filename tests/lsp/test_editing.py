"""What `cwp lsp` offers at a place in the text: answers, hovers, completions and renames."""

import re

import pytest
from lsp_support import CLASH, OIL, File, applied
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from support import EXAMPLES

pytestmark = pytest.mark.asyncio(loop_scope="module")

# Answers and hovers


async def test_each_query_has_its_answer_beside_it(edit):
    assert await edit(OIL).answers() == {
        9: "→ drill or sell: your judgments allow either.",
        10: "→ P(wet) lies between 0.1 and 0.4.",
    }


async def test_an_answer_that_rests_on_a_contradiction_says_so(edit):
    answers = await edit(CLASH + "for s in state { bounds P(s) }\n").answers()
    assert answers[5].startswith("→ Contradictory")
    assert re.fullmatch(
        r"→ s = 𝛉: .* 0.4 and 0.6. This rests on judgments that contradict each other. \(1 of 3\)", answers[6]
    )


@pytest.mark.parametrize(
    ("place", "said"),
    [
        ("; ‸P(wet)", "P(wet) lies between 0.1 and 0.4."),
        ("; P(w‸et)", "P(wet) lies between 0.1 and 0.4."),
        ("P(‸𝛉 =", "# What lies below.\nvariable 𝛉: dry, wet"),
        ("decision dr‸ill", "drill has distance 0: rank 1 of 3, preferable."),
        ("decision ‸give", "give is never best"),
        ("- co‸st", "cost is 70."),
        ("‸rank", "Orders the decisions by distance"),
        ("‸@ 0.8", "not a chance of being right"),
    ],
)
async def test_hover(edit, place, said):
    assert said in await edit(OIL).hover(place)


async def test_hover_works_out_loops_and_conditions(edit):
    file = edit("variable a, b\nP(a) >= 0.5 given b\nfor i in 1..2 { variable x[i]; P(x[i]) <= i / 10 }\n# rank\n")
    assert "P(a | b) lies between 0.5 and 1." in await file.hover("‸P(a)")
    assert "P(x[1]) lies between 0 and 0.1.\nP(x[2]) lies between 0 and 0.2." in await file.hover("‸P(x")
    assert await file.hover("# ra‸nk") is None
    file.write(file.text + "P(zzz) = 1\n")
    assert "while the model has errors" in await file.hover("‸P(a)")


async def test_a_name_in_a_hover_stays_text(edit):
    name = '"``` ![x](http://example.invalid) <b>"'
    shown = await edit(f"# ```` [a](b)\nstates {name}, b\nP({name}) >= 0.5\n").hover('P("`‸``')
    outside_code = re.sub(r"(?ms)^(`{3,})\w+\n.*?\n\1$", "", shown)
    assert shown.count(name) == 2 and outside_code.strip() == ""


# Completion


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("ra‸", {"rank", "decision", "P"}, {"then"}),
        ("P(‸", {"𝛉", "wet", '"🌧 soaking"', "not", "cost"}, {"rank", "alice", "later"}),
        ("P(𝛉 = ‸", {"dry", "wet"}, {"cost", "𝛉"}),
        ("P(wet) ‸", {"in", "given", "regardless"}, {"wet", "within"}),
        ("explain ‸", {"drill", "sell"}, {"cost", "wet"}),
        ("rank by alice, ‸", {"alice"}, {"drill"}),
        ("choose maximin, ‸", {"regret"}, {"drill"}),
        ("for i in 1..2 { let j = 1; P(‸ }", {"i", "j"}, set()),
        ("for i in 1..2 { let j = 1 }; P(‸", {"wet"}, {"i", "j"}),
        ("for i in 1..2 { variable x[i] }; P(x‸)", {"x[1]", "x[2]"}, set()),
        ("# ra‸", set(), {"rank"}),
        ('include "mo‸', {"more.cwp"}, {"table.csv", "wet"}),
    ],
)
async def test_completion(edit, folder, typed, offered, withheld):
    (folder / "more.cwp").touch()
    (folder / "table.csv").touch()
    file = edit(OIL + "expert alice {}\n" + typed.replace("‸", "") + "\nlet later = 1\n")
    await file.answers()
    labels = (await file.completions("{}\n" + typed)).keys()
    assert offered <= labels and not withheld & labels


@pytest.mark.parametrize("typed", ['P("🌧 s‸")', "P(soa‸)"])
async def test_completion_writes_the_quotes(edit, typed):
    file = edit(OIL + typed.replace("‸", ""))
    item = (await file.completions("(wet)\n" + typed))['"🌧 soaking"']
    assert applied(file.text, [item.text_edit]) == OIL + 'P("🌧 soaking")'


# Names


async def test_definition_and_references(edit):
    file = edit(OIL + "P(wet | \n")
    [declared] = await file.definitions("; P(w‸et)")
    assert (declared.range.start.line, file.under(declared.range)) == (1, "wet")
    uses = await file.references("; P(wet‸)", with_declaration=False)
    assert [(use.range.start.line, file.under(use.range)) for use in uses] == [(line, "wet") for line in (3, 7, 9, 10)]


@pytest.mark.parametrize(
    "marked",
    [
        "variable a: «yes», no\nvariable b: yes, no\nP(a = «yes» | yes = b) >= 0.1 # yes",
        "variable a: «yes», no\nvariable b: yes, no\nfor v in a if v != «yes» { P(v) >= 0.1 }",
        "let q = 1\nfor «q» in 1..2 { decision d[«q»] = «q» * sum(q for q in 1..«q») }\nlet r = q",
        "for q in 1..2 { decision «order»[q] = q }\nbounds E(«order» [2])",
        "states a, b\nexpert «a» { P(a) >= 0.1 }\nexpert «a» {}\nbounds P(a) by «a»",
        "let «P» = 0.5\nvariable a\nP(a) >= «P»",
        "for site in [«north», south] { variable wet[site] }\nP(wet[«north»]) >= 0.1",
        'variable «"𝛉"»\nfor i in 1..2 { let x = i; P(«𝛉») >= x / 10 }\nvariable «𝛉»',
        "let x = 1\nfor i in 1..2 { let «x» = x + i; decision d[i] = «x» }",
    ],
)
async def test_rename_changes_one_meaning_of_a_name(edit, marked):
    file = edit(re.sub("[«»]", "", marked))
    changes = await file.rename(marked.partition("«")[0] + "‸", "new 𝛉")
    assert file.apply(changes) == re.sub("«.*?»", '"new 𝛉"', marked)


@pytest.mark.parametrize(
    ("text", "place", "name", "reason"),
    [
        (OIL, "‸cost", "sell", "already means something"),
        (OIL, "‸cost", "wet", "already means something"),
        ("variable a: x, y\nvariable b: z\nP(x) = 1", "‸z", "x", "x is taken"),
        (OIL, "‸cost", 'a"b', "double quote"),
        (OIL, "‸rank", "x", "no name here"),
        ("let k = 1\nfor i in 1..2 { decision d[i] = k }", "‸i in", "k", "already means something"),
        ("states a, b\nuniform state", "uniform ‸state", "x", "variable NAME"),
        ("P(zzz) = 1", "‸zzz", "x", "no statement here declares"),
        ("variable a\nP(a >= 1", "variable ‸a", "b", "syntax error on line 2"),
    ],
)
async def test_a_rename_that_would_do_harm_is_refused(edit, text, place, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        await edit(text).rename(place, name)


async def test_rename_reaches_every_model_that_includes_the_file(edit, folder):
    texts = {"common.cwp": "variable rain\n", "closed.cwp": 'include "common.cwp"\nP(rain) <= 0.5\n'}
    for name, text in {**texts, "unrelated.cwp": "# include\nvariable rain\n"}.items():
        (folder / name).write_text(text)
    file = edit('include "common.cwp"\nP(rain) >= 0.1\n')
    changes = {each.text_document.uri: each.edits for each in (await file.rename("‸rain", "snow")).document_changes}
    assert applied(file.text, changes.pop(file.uri)) == file.text.replace("rain", "snow")
    for name, text in texts.items():
        assert applied(text, changes.pop((folder / name).as_uri())) == text.replace("rain", "snow")
    assert changes == {}


async def test_names_from_a_table_are_known_and_are_not_renamed_from_under_it(edit, folder):
    (folder / "payoffs.csv").write_text("plan,boom,slump\nbuild,10,-5\nwait,0,0\n")
    (folder / "cases.csv").write_text("rain,wind\ntrue,true\nfalse,true\n")
    file = edit(
        'decisions from "payoffs.csv"\nP(boom) >= 0.5\nexplain build\n'
        'variable rain, wind\ncarnap rain lambda = 2 {}; carnap wind lambda = 2 {}\nobserve from "cases.csv"\n'
    )
    assert "build has distance 0" in await file.hover("‸build")
    assert (await file.completions("explain ‸")).keys() == {"build", "wait"}
    assert [each.range.start.line for each in await file.definitions("‸boom")] == [0]
    with pytest.raises(JsonRpcException, match="a table"):
        await file.rename("‸rain", "snow")


async def test_outline(edit, client):
    file = edit("states 𝛉, b\nP(b) >= 0.1\nfor i in 1..2 {\n  decision d[i] = i\n}\nlet (\nrank given b\n")
    found = await client.text_document_document_symbol_async(types.DocumentSymbolParams(file.id))
    assert [(each.name, [child.name for child in each.children]) for each in found] == [
        ("states", ["𝛉", "b"]),
        ("for i in 1..2", ["d[i]"]),
        ("rank given b", []),
    ]


async def test_formatting(edit, client):
    file = edit("states 𝛉,b\nP(𝛉)≥.5 # 🌧")
    params = types.DocumentFormattingParams(file.id, types.FormattingOptions(2, True))
    assert applied(file.text, await client.text_document_formatting_async(params)) == "states 𝛉, b\nP(𝛉) >= .5  # 🌧\n"
    file.write("states 𝛉,,b")
    assert await client.text_document_formatting_async(params) is None


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
async def test_examples_have_an_outline_and_no_errors(client, path):
    file = File(client, path, path.read_text("utf-8"))
    # Quick fixes wait for the check, and not for the solver.
    start = types.Range(types.Position(0, 0), types.Position(0, 0))
    await client.text_document_code_action_async(types.CodeActionParams(file.id, start, types.CodeActionContext([])))
    assert [each.message for each in client.diagnostics[file.uri] if each.severity.name != "Warning"] == []
    assert await client.text_document_document_symbol_async(types.DocumentSymbolParams(file.id))
    file.close()
