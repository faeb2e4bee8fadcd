"""`cwp lsp`, driven over standard input and output as an editor would drive it. Positions are in UTF-16."""

import asyncio
import re
import subprocess

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, client_capabilities
from support import CWP, EXAMPLES, cwp, diagnostics

pytestmark = pytest.mark.asyncio(loop_scope="module")

# 𝛉 and 🌧 are each one character and two code units.
OIL = """\
# What lies below.
variable 𝛉: dry, wet, "🌧 soaking"
let cost = 60 + 10
decision drill = [dry: 0, wet: 120, "🌧 soaking": 270] - cost
decision sell = 40
decision give = -80
P(𝛉 = dry) in [0.4, 0.5] @ 0.8
P("🌧 soaking") >= 0.2; P(wet) >= 0.1
rank
bounds P(wet)
"""
CLASH = "states 𝛉, b, c\nP(𝛉) >= 0.6\nP(c) <= 0.9\nP(𝛉) <= 0.9; P(b) in [0.6, 0.7]\ncheck\n"


def units(text):
    return len(text.encode("utf-16-le")) // 2


def offset(text, position):
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", text)
    before = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
    return len("".join(lines[: position.line])) + len(before)


def applied(text, edits):
    for start, end, new in sorted(
        ((offset(text, edit.range.start), offset(text, edit.range.end), edit.new_text) for edit in edits), reverse=True
    ):
        text = text[:start] + new + text[end:]
    return text


class File:
    """One file in the editor. A place in it is given as a stretch of its text, with ‸ at the cursor."""

    def __init__(self, client, path, text):
        self.client, self.text, self.version = client, text, 1
        self.uri = path if isinstance(path, str) else path.as_uri()
        self.id = types.TextDocumentIdentifier(self.uri)
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(self.uri, "cwp", 1, text)))

    def write(self, text):
        self.text, self.version = text, self.version + 1
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def at(self, place):
        before = self.text[: self.text.index(place.replace("‸", "")) + place.index("‸")]
        return {
            "text_document": self.id,
            "position": types.Position(before.count("\n"), units(before.rpartition("\n")[2])),
        }

    def under(self, stretch):
        return self.text[offset(self.text, stretch.start) : offset(self.text, stretch.end)]

    async def answers(self):
        everything = types.Range(types.Position(0, 0), types.Position(10**6, 0))
        hints = await self.client.text_document_inlay_hint_async(types.InlayHintParams(self.id, everything))
        return {hint.position.line + 1: hint.label for hint in hints}

    async def findings(self):
        """The answers come last, so by then all has been published."""
        await self.answers()
        return list(self.client.diagnostics[self.uri])

    async def underlined(self):
        return [(each.code, self.under(each.range)) for each in await self.findings()]

    async def hover(self, place):
        found = await self.client.text_document_hover_async(types.HoverParams(**self.at(place)))
        return found and found.contents.value

    async def completions(self, place):
        items = await self.client.text_document_completion_async(types.CompletionParams(**self.at(place)))
        return {item.label: item for item in items}

    async def fixes(self, place):
        await self.answers()
        position = self.at(place)["position"]
        params = types.CodeActionParams(self.id, types.Range(position, position), types.CodeActionContext([]))
        return await self.client.text_document_code_action_async(params)

    async def definitions(self, place):
        return await self.client.text_document_definition_async(types.DefinitionParams(**self.at(place)))

    async def references(self, place, *, with_declaration=True):
        params = types.ReferenceParams(context=types.ReferenceContext(with_declaration), **self.at(place))
        return await self.client.text_document_references_async(params)

    async def rename(self, place, name):
        return await self.client.text_document_rename_async(types.RenameParams(new_name=name, **self.at(place)))

    def apply(self, edit):
        for change in edit.document_changes:
            if change.text_document.uri == self.uri:
                assert change.text_document.version == self.version
                self.write(applied(self.text, change.edits))
        return self.text


async def start(capabilities, *options, root=None):
    client = await ClientServerConfig(server_command=[*CWP, "lsp", *options]).start()
    for method in types.CLIENT_REGISTER_CAPABILITY, types.WORKSPACE_INLAY_HINT_REFRESH:
        client.feature(method)(lambda params, method=method: client.asked.append(method))
    client.asked = []
    await client.initialize_session(types.InitializeParams(capabilities, root_uri=root and root.as_uri()))
    return client


def modern(encoding="utf-16"):
    capabilities = client_capabilities("neovim@v0.11.0")
    capabilities.general.position_encodings = [encoding]
    capabilities.workspace.workspace_edit.document_changes = True
    return capabilities


async def stop(client):
    await client.shutdown_session()
    await client.stop()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(tmp_path_factory):
    root = tmp_path_factory.mktemp("workspace")
    # No test waits for this budget to run out, and a busy machine must not make one.
    client = await start(modern(), "--stdio", "--budget", "3600", root=root)
    client.root = root
    yield client
    await stop(client)


@pytest.fixture
def folder(client, tmp_path):
    (client.root / tmp_path.name / "ö x").mkdir(parents=True)
    return client.root / tmp_path.name / "ö x"


@pytest_asyncio.fixture(loop_scope="module")
async def edit(client, folder):
    opened = []

    def edit(text, name="model.cwp"):
        opened.append(File(client, name if ":" in name else folder / name, text))
        return opened[-1]

    yield edit
    for file in opened:
        file.close()
    assert client.messages == []


# Diagnostics


async def test_errors_come_and_go_as_one_types(edit):
    file = edit("")
    assert await file.underlined() == []
    file.write(OIL.replace("P(wet) >=", "P(wett) >="))
    assert await file.underlined() == [("unknown-name", "wett")]
    file.write(OIL)
    assert await file.underlined() == []


async def test_diagnostics_are_those_of_the_command_line(edit):
    for text in "states a, b\nP(a) >= 30\nlet x = (1\nP(c) > 0.1\n", "states a, b\nP(a) > 0\nobserve a\n":
        found = await edit(text, f"{len(text)}.cwp").findings()
        assert [(f.code, f.severity.name.lower(), f.range.start.line + 1, f.message) for f in found] == [
            (d["code"], d["severity"], d["line"], f"{d['message']}\nhelp: {d['help']}") for d in diagnostics(text)
        ]
        assert len(found) > 1


async def test_every_prefix_of_a_model_gets_a_reply(edit):
    file = edit("", "untitled:Untitled-1")
    for end in range(1, len(OIL), 7):
        file.write(OIL[:end])
        assert isinstance(await file.completions(OIL[:end] + "‸"), dict)
        await file.hover(OIL[: end - 1] + "‸")
    file.write(OIL)
    assert await file.underlined() == []


async def test_lines_end_only_where_an_editor_ends_them(edit):
    file = edit("# \f \u2028 \x85\r\nstates a, b\rP(𝛉) >= 0.1\n")
    [found] = await file.findings()
    assert (found.range.start.line, file.under(found.range)) == (2, "𝛉")


@pytest.mark.parametrize(
    ("slip", "meant"), [("wett) >=", "wet) >="), ("wet) =>", "wet) >="), ("wet) >= 10", "wet) >= 10%")]
)
async def test_did_you_mean_is_a_quick_fix(edit, slip, meant):
    text = 'states wet, "🌧"\nP("🌧") >= 0.2; P({}\n'
    file = edit(text.format(slip + " 0.1" * ("10" not in slip)))
    [fix] = await file.fixes('\n‸P("')
    assert file.apply(fix.edit) == text.format(meant + " 0.1" * ("10" not in slip))
    assert await file.underlined() == []


# Conflicts


async def test_a_conflict_is_underlined_on_all_its_lines_and_linked(edit):
    file = edit(CLASH)
    first, second = await file.findings()
    assert [file.under(each.range) for each in (first, second)] == ["P(𝛉) >= 0.6", "P(b) in [0.6, 0.7]"]
    assert first.message == "P(𝛉) >= 0.6 contradicts line 4: the parts add up to 0.2 more than their whole"
    assert [link.location for link in first.related_information] == [types.Location(file.uri, second.range)]
    assert [link.location for link in second.related_information] == [types.Location(file.uri, first.range)]


async def test_a_conflict_shows_in_a_half_written_file(edit):
    file = edit(CLASH + "decision d = [1, \n")
    assert [code for code, _ in await file.underlined()] == ["unclosed", "conflict", "conflict"]
    assert await file.answers() == {}


async def test_a_conflict_stays_underlined_while_one_types_elsewhere(edit, client):
    file = edit(CLASH)
    await file.findings()
    file.write("# typing\n" + CLASH)
    first = await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    assert (first.version, [each.range.start.line for each in first.diagnostics]) == (2, [2, 4])
    file.write(CLASH.replace("P(𝛉) >= 0.6", "P(𝛉) >= 0.3"))
    assert await file.underlined() == []


async def test_assumptions_that_clash_are_not_solved(edit):
    file = edit("states a, b\nassume P(a) = 0.7\nassume P(b) = 0.7\nP(a) <= 0.1\nP(zzz) = 1\n")
    assert await file.underlined() == [("unknown-name", "zzz")]


async def test_the_reconciled_revision_ends_the_conflict(edit):
    file = edit(CLASH.replace("[0.6, 0.7]", "[0.6, # Ann's\n 0.7]"))
    [fix] = await file.fixes("‸P(𝛉) >= 0.6")
    assert not fix.is_preferred
    assert file.apply(fix.edit).splitlines()[1:4] == [
        "P(𝛉) >= 0.5  # reconciled from P(𝛉) >= 0.6",
        "P(c) <= 0.9",
        "P(𝛉) <= 0.9; P(b) in [0.5, 0.7]  # reconciled from P(b) in [0.6, 0.7]  # Ann's",
    ]
    assert await file.underlined() == []


async def test_a_judged_utility_has_conflicts_too(edit):
    file = edit("utility on [0, 100] {\n    U(50) >= 0.7\n    U(50) <= 0.3\n}\n")
    assert await file.underlined() == [("conflict", "U(50) >= 0.7"), ("conflict", "U(50) <= 0.3")]
    [fix] = await file.fixes("‸U(50) <=")
    assert re.sub("  #.*", "", file.apply(fix.edit)) == "utility on [0, 100] {\n    U(50) >= 0.5\n    U(50) <= 0.5\n}\n"
    assert "U(50) is 0.5." in await file.hover("‸U(50)")


async def test_a_partial_loss_says_so_and_can_be_fixed(edit):
    file = edit("variable a, b\nP(a | b) >= 0.7\nP(a | b) <= 0.3\n")
    assert "unless the condition never happens" in (await file.findings())[0].message
    [fix] = await file.fixes("‸P(a | b) <=")
    assert re.sub("  #.*", "", file.apply(fix.edit)) == "variable a, b\nP(a | b) >= 0.5\nP(a | b) <= 0.5\n"


@pytest.mark.parametrize(
    "model",
    ["for s in state {\n    P(s) >= 0.6\n}\n", "carnap lambda = 2 {\n    P(a) >= 0.9\n}\nobserve a\nP(a) <= 0.1\n"],
)
async def test_what_cannot_be_rewritten_in_place_gets_comments(edit, model):
    file = edit("states a, b\n" + model)
    [fix] = await file.fixes("    ‸P(")
    text = file.apply(fix.edit)
    # What a prior's bound became stands for the whole block, and so goes above it.
    assert ("\n# reconciled (" if model.startswith("carnap") else "\n    # reconciled (") in text
    assert re.sub(r" *# reconciled.*\n", "", text) == "states a, b\n" + model


async def test_a_long_conflict_is_underlined_in_full_with_a_few_links_each(edit):
    file = edit("variable n: 1..100\n" + "".join(f"P(n = {n}) >= 0.0101\n" for n in range(1, 101)))
    found = await file.findings()
    assert [each.range.start.line for each in found] == list(range(1, 101))
    assert "contradicts lines 3, 4, 5, 6, 7, 8 and 93 more" in found[0].message


# Included files


async def test_an_unsaved_included_file_counts(edit, folder, client):
    (folder / "common.cwp").write_text("states a, b\n")
    model = edit('let least = 0.2\ninclude "common.cwp"\nP(c) <= 0.5\nbounds P(c)\n')
    assert await model.underlined() == [("unknown-name", "c")] * 2
    client.asked.clear()
    common = edit("states a, b, c\nP(c) >= least\n", "common.cwp")
    assert await model.answers() == {4: "→ P(c) lies between 0.2 and 0.5."}
    assert (await model.underlined(), await common.underlined()) == ([], [])
    assert types.WORKSPACE_INLAY_HINT_REFRESH in client.asked

    common.write("states a, b, c\nP(c) >= 3 * least\n")
    [conflict] = await common.findings()
    assert conflict.message.startswith("P(c) >= 0.6 contradicts line 3 of model.cwp")
    assert await model.underlined() == [("conflict", "P(c) <= 0.5"), ("included", '"common.cwp"')]

    common.close()
    assert await model.underlined() == [("unknown-name", "c")] * 2
    assert not client.diagnostics[common.uri]


async def test_a_closed_included_file_is_reported_and_watched(edit, folder, client):
    common = folder / "common.cwp"
    common.write_text("states a, b\nP(zzz) >= 0.1\n")
    model = edit('include "common.cwp"\n')
    [pointer] = await model.findings()
    assert "line 2 of common.cwp: nothing is called zzz" in pointer.message
    assert [each.code for each in client.diagnostics[common.as_uri()]] == ["unknown-name"]
    assert [each.uri for each in await model.definitions('"com‸mon')] == [common.as_uri()]

    common.write_text("states a, b\n")
    event = types.FileEvent(common.as_uri(), types.FileChangeType.Changed)
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    assert (await model.findings(), list(client.diagnostics[common.as_uri()])) == ([], [])

    common.unlink()
    client.text_document_did_save(types.DidSaveTextDocumentParams(model.id))
    assert await model.underlined() == [("unreadable-file", '"common.cwp"')]


async def test_files_that_include_each_other_are_both_told(edit):
    one, two = edit('include "two.cwp"\n', "one.cwp"), edit('include "one.cwp"\n', "two.cwp")
    await two.answers()
    assert ("include-cycle", '"two.cwp"') in await one.underlined()
    assert ("include-cycle", '"one.cwp"') in await two.underlined()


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


# Work that takes too long


SLOW_TO_CHECK = "variable n: 1..1000\nfor i in 1..900000 { let x = max(n * i, n / i) }\n"
SLOW_TO_SOLVE = "variable n: 1..2000\nuniform n within 50%\nbounds P(n = 1)\nfor i in 1..60 { bounds at i / 1000 }\n"


@pytest.mark.parametrize("huge", [SLOW_TO_CHECK, SLOW_TO_SOLVE])
async def test_the_next_edit_cancels_a_huge_model(edit, huge):
    file, other = edit(huge), edit(OIL, "other.cwp")
    waiting = asyncio.ensure_future(file.answers())
    assert len(await other.answers()) == 2
    assert "n" in await file.completions("‸for")
    assert not waiting.done()
    file.write("variable n\nbounds P(n)\n")
    assert await waiting == {2: "→ P(n) lies between 0 and 1."}


async def test_work_past_the_budget_is_given_up_and_says_so(folder):
    client = await start(modern(), "--budget", "1")
    [unchecked] = await File(client, folder / "a.cwp", SLOW_TO_CHECK).findings()
    assert unchecked.message.startswith("only the syntax was checked: the editor allows 1 s")
    file = File(client, folder / "b.cwp", SLOW_TO_SOLVE)
    answers, found = await file.answers(), await file.findings()
    await stop(client)
    # Which stage runs out depends on the machine.
    assert re.search(r"allows 1 s|\(1 of 60\)", " ".join([*answers.values(), *(each.message for each in found)]))


async def test_a_file_past_the_size_limit_is_refused(edit):
    [found] = await edit("rank\n" * 2**21).findings()
    assert "past the limit of 8 MB" in found.message


# Other editors, and the command


async def test_an_older_editor_gets_lenses_and_plain_edits(folder):
    client = await start(client_capabilities("neovim@v0.7.0"))
    file = File(client, folder / "model.cwp", OIL)
    lenses = await client.text_document_code_lens_async(types.CodeLensParams(file.id))
    edit = await file.rename("‸cost", "price")
    await stop(client)
    assert [(file.under(lens.range), lens.command.title[:12]) for lens in lenses] == [
        ("rank", "→ drill or s"),
        ("bounds P(wet)", "→ P(wet) lie"),
    ]
    assert applied(OIL, edit.changes[file.uri]) == OIL.replace("cost", "price")


async def test_an_editor_may_count_in_bytes(folder):
    client = await start(modern("utf-8"))
    [found] = await File(client, folder / "model.cwp", "variable 𝛉; P(zzz) = 1").findings()
    await stop(client)
    assert (found.range.start.character, found.range.end.character) == (17, 20)
    assert client._server.returncode == 0


async def test_the_command_ends_with_its_input_and_refuses_a_bad_budget():
    ended = cwp("lsp", stdin=subprocess.DEVNULL)
    assert (ended.returncode, ended.stdout, ended.stderr) == (1, "", "")
    assert "'nan' is not a number of seconds" in cwp("lsp", "--budget", "nan").stderr
