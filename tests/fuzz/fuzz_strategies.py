"""Hypothesis strategies: statements derived from the grammar, models that mostly make sense, and tables."""

import re
from collections import defaultdict

import fuzz_seeds
from hypothesis import strategies as st

from cwplang.syntax.grammar import grammar, spellings

DECLARATIONS = """\
variable oil: dry, wet, soaking
variable rain, strike
variable n: 0, 1, 5
let cost = 8
let p = 0.25
decision drill = [dry: -70, wet: 50, else: 200] - cost
decision sell = if rain then 10 else 20 * p
"""

_NAMES = "oil dry wet rain strike n cost drill sell x i P P E U W min sum any exp sqrt pick prelec maximin range value"
_NAMES += " all bands evenly log median quantile rest"
_TERMINALS = {
    "NAME": _NAMES.split(),
    "STRING": ['"dry"', '"a b"', '""', '"panel_from_csv.csv"', '"nau.cwp"', '"[/b] {0}"'],
    "NUMBER": ["0", "1", "2", "0.5", "30%", "1e-12", "1e400"],
    "NUMBERS": ["[1, 2, 3]", "[0,-0.5 ,1e9]"],
    "COMPARATOR": [">=", "<=", "!=", "==", "<", "≥"],
    "PLUS_MINUS": ["+/-", "±"],
}

# Each kind's forms are parted by ` ¦ `. The first leads to an end; one that stands twice is twice as likely.
_FORMS = {
    "extreme": " ¦ ".join(fuzz_seeds.EXTREMES),
    "chance": "0.5 ¦ <low> ¦ <low> ¦ <high> ¦ <high> ¦ p ¦ 1/3 ¦ 1/3 ¦ sqrt(<low>)",
    "low": "0.1 ¦ 0.2 ¦ 30% ¦ 0.4 ¦ 0 ¦ 1e-12 ¦ 0.1 ¦ 0.2 ¦ 1e-400",
    "high": "0.6 ¦ 0.7 ¦ 0.9 ¦ 1 ¦ 0.999999999999 ¦ 0.6 ¦ 0.8 ¦ (1 - 1e-30)",
    "count": "2 ¦ 1 ¦ 3 ¦ 0.5 ¦ 22 ¦ cost ¦ <extreme>",
    "number": "3 ¦ -20 ¦ 0 ¦ 100 ¦ cost ¦ <chance> ¦ <extreme> ¦ (<number> <sign> <number>)",
    "sign": "+ ¦ - ¦ * ¦ + ¦ - ¦ * ¦ / ¦ ^",
    "order": ">= ¦ <= ¦ = ¦ >= ¦ <= ¦ < ¦ >",
    "variable": "oil ¦ rain ¦ strike ¦ n",
    "event": "rain ¦ dry ¦ wet ¦ strike ¦ oil = soaking ¦ n > 0 ¦ n = 5 ¦ not <event> ¦ (<event> <logic> <event>) ¦ <rare>",
    "rare": "true ¦ false ¦ (<quantity> <order> <number>) ¦ n in [1, 5] ¦ any(n = j for j in 1..2)",
    "logic": "or ¦ and ¦ xor ¦ implies",
    "quantity": "n ¦ drill ¦ sell ¦ <number> ¦ (<event>) ¦ (<quantity> <sign> <quantity>) ¦ -<quantity> ¦ <function>"
    " ¦ (if <event> then <quantity> else <quantity>) ¦ [<event>: <quantity>, else: <number>]"
    " ¦ [dry: <number>, wet: <number>, soaking: <number>]",
    "function": "abs(n) ¦ min(<quantity>, <quantity>) ¦ exp(<quantity>) ¦ log(1 + abs(<quantity>)) ¦ U(<quantity>)"
    " ¦ sum(j * <quantity> for j in 1..2) ¦ max(<quantity> for j in oil if j != dry)",
    "if": " ¦  ¦  | <event>",
    "given": " ¦  ¦  given <event>",
    "stake": " ¦  @ <chance> ¦  @ 0.8",
    "level": " ¦  ¦  at <chance> ¦  at <count>",
    "term": "P(<event><if>) ¦ P(<event><if>) ¦ E(<quantity><if>) ¦ <number> * P(<event>) - P(<event>)",
    "claim": "P(<event><if>) <order> <chance> ¦ P(<event><if>) in [<low>, <high>] ¦ P(<event>) <order> <chance>"
    " ¦ P(<event><if>) = <chance> +/- <low> ¦ E(drill<if>) <order> <number> ¦ <term> <order> <number>"
    " ¦ P(<event>) <order> <count> * P(<event>) ¦ P(<event>) / P(<event>) in [<low>, <count>]"
    " ¦ prefer drill to <quantity><given> ¦ uniform <variable> within <chance>",
    "judgment": "<claim><stake> ¦ <claim><stake> ¦ <claim><stake> ¦ <claim> regardless of <variable>",
    "weighting": "prelec(0.65) ¦ prelec(<count>, <count>) ¦ tversky_kahneman(<count>)"
    " ¦ goldstein_einhorn(<count>, <count>) ¦ prelec fit [<low>: <low>, 0.5: 0.42, <high>: <high>]"
    " ¦ tversky_kahneman fit [<chance>: <chance>] ¦ goldstein_einhorn fit [<low>: <chance>, <high>: <chance>]",
    "weighed": "W(<event>) in [<low>, <high>] ¦ bet 100 on <event> ~ <count> ¦ bet <count> on rain ~ [<low>, <high>]",
    "utility": "utility(x) = 1 - exp(-x / (100 * <count>)) ¦ utility(x) = <count> * x + <number>"
    " ¦ utility [-1000: -<count>, 0: 0, 1000: <count>] ¦ <judged> ¦ <judged>\n<about_utility>",
    "judged": "utility on [-1000, 1000] { U(<number>) in [<low>, <high>]<stake>; <taste> }",
    "taste": "U(0) = <chance> ¦ tradeoff -100 to 0 ~ 0 to <count><stake> ¦ assume U(<number>) <order> <chance>",
    "about_utility": "check utility ¦ reconcile utility ¦ bounds U(<number>) ¦ mbr U(<number>) ¦ infer U(0) >= <chance>",
    "statement": "<judgment> ¦ <judgment> ¦ <judgment> ¦ decision <new> = <quantity> ¦ <block> ¦ <block> ¦ <other>",
    "block": "expert ann { <judgment> } ¦ expert <new> weight <count> { <judgment>; <judgment> }"
    " ¦ for v in oil { P(<event> | v) <order> <chance> } ¦ for i in 1..2 { decision <new>[i] = i * <quantity> }"
    " ¦ carnap oil<given> lambda = <count> { P(dry) <order> <chance><stake> }\nobserve <event>: <count>, wet\nposterior"
    " ¦ carnap <variable> lambda = <count> {}\nobserve dry and rain: <count>"
    " ¦ expert bo { weighting <weighting>; <weighed><stake> }\nexpert cy { <judgment> }\npanel",
    "other": "stakes range ¦ settle least_loss ¦ assume not (<event> and <event>) ¦ assume <claim> ¦ independent rain, strike"
    " ¦ independent rain, n given oil ¦ weighting <weighting>\n<weighed>\nbounds W(<event>)"
    " ¦ decision <new> = pick(drill, sell | <variable>) - <number> ¦ let <new> = <quantity>",
    "reply": "P(dry) = <chance> ¦ after dry: P(dry) = <chance> ¦ after wet, dry: P(wet) = <chance>"
    " ¦ after dry, wet: P(wet) = <chance> ¦ after wet: P(dry) = <chance>",
    "query": "check ¦ rank<given> ¦ reconcile ¦ show ¦ bounds<given><level> ¦ bounds <term>, <term><level>"
    " ¦ bounds <term> @ <high> ¦ mbr <term> ¦ infer <claim> ¦ explain drill<given> ¦ explain sell"
    " ¦ choose<given><level> ¦ choose hurwicz(<chance>), regret ¦ ask<level> ¦ ask <term> ¦ value<given><level>"
    " ¦ value of <variable><level> ¦ sweep cost in [<number>, <number>] ¦ sweep p in 0..1 step 0.5, cost in [<number>, 1]"
    " ¦ audit oil { <reply>; <reply>; <reply> } ¦ rank",
    "attitude": " ¦  ¦ <utility>\n",
    "statements": "<statement> ¦ <statement>\n<statements> ¦ <statement>\n<statement>\n<statement>",
    "model": "<attitude><statements>\n<query>\n<query>",
}

# Each topic has declarations of its own, and forms that join the others and come up about as often as those.
_TREE = {
    "option": "drill ¦ sell ¦ later ¦ later",
    "seen": "rain ¦ <variable> ¦ <variable> ¦ <variable>, <variable> ¦ <event>",
    "choice": "pick(drill, sell | <seen>) ¦ pick(<option>, <option> | <seen>) ¦ pick(<option>, sell, <option>)",
    "statement": "decision <new> = <choice> - <number> ¦ decision <new> = <choice> <sign> <quantity>"
    " ¦ decision <new> = if <event> then <choice> else <choice> ¦ settle evenly ¦ settle least_loss"
    ' ¦ title "<b/>$x$ [/b] {0}" ¦ unit "k€" ¦ unit ""',
    "query": "rank all<given> ¦ recommend<given> ¦ recommend ¦ tornado <term><given> ¦ tornado E(drill)"
    " ¦ value of <event><given><level> ¦ value of bands(<quantity>, <count>) ¦ value of <quantity>, <event>",
}
TOPICS = {
    "trees": (
        "let later = pick(drill, sell | rain)\ndecision plan = pick(later, sell | strike) - 1\n",
        _TREE | {"quantity": "later ¦ plan", "term": "E(plan)"},
    ),
    "settings": (
        "unknown u in [0.1, 0.6] near 0.3\nunknown w in [-2, 50]\nchance ill\nchance test given ill\n"
        "chance grade: low, mid, high given rain\nchance dies = if ill then u else 0.01\nP(ill) in [0.1, 0.2]\n"
        "decision treat = w - 100 * u * dies\nlet later = pick(treat, sell | test)\n",
        _TREE
        | {
            "variable": "ill ¦ test ¦ grade ¦ dies",
            "event": "ill ¦ test ¦ dies ¦ grade = low ¦ not test",
            "quantity": "u ¦ w ¦ treat ¦ u * w ¦ <formula> ¦ <formula>",
            "formula": "u ¦ w ¦ <number> ¦ (<formula> <sign> <formula>) ¦ (<formula> <sign> <formula>) ¦ log(u)"
            " ¦ sqrt(u - 0.1) ¦ exp(<formula>) ¦ max(<formula>, <formula>) ¦ abs(<formula>)",
            "share": "u ¦ <chance> ¦ u * <chance> ¦ 1 - exp(-u * <count>) ¦ (if <event> then <share> else <share>)",
            "row": "P(ill) ¦ P(test | ill) ¦ P(test | not ill) ¦ P(grade = mid | rain) ¦ P(low | not rain) ¦ u ¦ P(rain)",
            "input": "<row> in [<low>, <high>] ¦ <row> <order> <chance> ¦ <row> <order> <count> * <row>"
            " ¦ <row> / <row> in [<low>, <count>] ¦ w + u <order> <number>",
            "term": "<row> ¦ <formula> ¦ E(treat<if>) ¦ E(<quantity>) / E(<quantity>) ¦ <row> <sign> P(<event><if>)",
            "statement": _TREE["statement"] + " ¦ <input><stake> ¦ <input><stake> ¦ <input><stake> ¦ assume <input>"
            " ¦ expert ann { <input> }; expert bo weight <count> { <input><stake> }"
            " ¦ unknown <new> in [<number>, <number>] near <number><stake>\ndecision on_<last> = <last> * <quantity>"
            " ¦ unknown <new> in [<low>, <high>]\ndecision on_<last> = <last> <sign> <quantity>"
            " ¦ chance <new> = <share>\ndecision on_<last> = <last> * <quantity>"
            " ¦ chance <new>: 1..3 = [<share>, rest, <low> / 9]\ndecision on_<last> = <last> * <quantity>"
            " ¦ chance <new> given <variable>, <variable>\ndecision on_<last> = <last> * <number>"
            " ¦ P(test) <order> <chance> regardless of ill ¦ carnap test given ill lambda = <count> {}; observe test and ill"
            ' ¦ unknowns from "investment_spreadsheet.csv"\ndecision <new> = price <sign> ageing',
            "query": _TREE["query"] + " ¦ explain treat ¦ infer <input> ¦ bounds <term><level> ¦ tornado <formula>",
        },
    ),
    "continuous": (
        "continuous x in [1, 1000] log\ncontinuous y in [-5, 5]\ndecision grow = min(x, 300) - 50 + y\n"
        "let later = pick(grow, sell | x > 100)\n",
        _TREE
        | {
            "cut": "8 ¦ 38 ¦ 248 ¦ 38 ¦ 999.999999 ¦ 1.000001 ¦ <count>",
            "event": "x > <cut> ¦ x <= <cut> ¦ y < <chance> ¦ x in [<cut>, 500] ¦ y^2 > <chance>",
            "quantity": "x ¦ y ¦ grow ¦ log(x) ¦ y^2 ¦ min(x, <cut>) ¦ (x <sign> <number>)",
            "point": "median(x<if>) ¦ quantile(x, <chance>) ¦ quantile(x, <high><if>) ¦ median(y) ¦ quantile(n, <low>)",
            "spread": "quantiles x [10%: 8, 50%: <cut>, 90%: 248] ¦ quantiles x [<low>: 8, <high>: <cut>]<given>"
            " ¦ <point> <order> <cut> ¦ <point> in [2, <cut>] ¦ E(x<if>) <order> <cut>",
            "statement": _TREE["statement"] + " ¦ <spread><stake> ¦ <spread><stake> ¦ <spread> ¦ assume <spread>"
            " ¦ even x ¦ even x, y ¦ expert ann { <spread> }; expert bo weight <count> { <spread><stake> }"
            " ¦ continuous <new> in [<number>, <number>]\ndecision on_<last> = <last> <sign> <number>"
            " ¦ continuous <new> in [<low>, <count>] log\neven <last>\ndecision on_<last> = sqrt(<last>)"
            " ¦ unknown <new> in [<low>, <high>]\ndecision on_<last> = <last> * <quantity>",
            "query": _TREE["query"]
            + " ¦ bounds <point><level> ¦ bounds <point>, <term> ¦ infer <spread> ¦ explain grow",
        },
    ),
}


@st.composite
def sensible_models(draw, topic=None):
    return sensible_model(draw(st.randoms(use_true_random=True)), topic)


def sensible_model(random, topic):
    declarations, added = TOPICS.get(topic, ("", {}))
    names = []

    def expand(kind, depth):
        if kind == "new":
            names.append(f"new{len(names)}")
            return names[-1]
        if kind == "last":
            return names[-1]
        forms = random.choice([each[kind] for each in (_FORMS, added) if kind in each]).split(" ¦ ")
        form = forms[0] if depth > 8 else random.choice(forms)
        return re.sub(r"<(\w+)>", lambda inner: expand(inner[1], depth + 1), form)

    return DECLARATIONS + declarations + expand("model", 0) + "\n"


@st.composite
def grammatical_models(draw):
    """Any derivation from the grammar's own rules, with line ends and comments wherever a bracket is open."""
    random = draw(st.randoms(use_true_random=True))
    rules = defaultdict(list)
    for rule in grammar().rules:
        rules[rule.origin.name].append([symbol.name for symbol in rule.expansion])

    def derive(symbol, budget):
        if symbol == "BODY":
            return [word for _ in range(random.randrange(3)) for word in (*derive("statement", budget / 2), "\n")]
        if symbol not in rules:
            return [random.choice(_TERMINALS.get(symbol) or [spellings()[symbol]])]
        # Taking the levels of precedence at random would put every operator into every expression.
        is_operand = symbol not in ("statement", "declaration", "claim", "learning", "attitude", "structure", "query")
        shortest = min(map(len, rules[symbol]))
        plain = [each for each in rules[symbol] if len(each) == shortest and each != ["cases"]]
        is_plain = (is_operand or budget < 0.05) and random.random() > budget
        expansion = random.choice(plain if is_plain else rules[symbol])
        return [word for each in expansion for word in derive(each, budget * (1 if is_plain else 0.8))]

    text, depth = "", 0
    for word in (word for _ in range(random.randint(1, 3)) for word in (*derive("statement", 0.3), "\n")):
        depth += (word in "([") - (word in ")]")
        gaps = [" "] * 12 + ["\n", " # note\n", "\n\n"] * bool(depth) + [""] * 4 * (not word[-1].isalnum())
        text += word + random.choice(gaps)
    return DECLARATIONS + text


@st.composite
def mutated_models(draw):
    text, random = draw(st.sampled_from(fuzz_seeds.models())), draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 3))):
        text = fuzz_seeds.mutated_model(text, random)
    return text


@st.composite
def imports(draw, path):
    """The file with some damage, and how far to widen it."""
    text, random = path.read_text(), draw(st.randoms(use_true_random=True))
    for _ in range(random.randint(1, 2)):
        text = fuzz_seeds.mutated_import(text, random)
    return text, random.choice(fuzz_seeds.WIDENINGS)


@st.composite
def tables(draw):
    """A sound table with some cells changed and some rows cut short or repeated, in any of the formats."""
    rows = [list(row) for row in draw(st.sampled_from(fuzz_seeds.TABLES))]
    text = st.text(st.characters(exclude_categories=["Cs"]), max_size=4)
    cells = st.sampled_from(fuzz_seeds.CELLS) | text | st.floats() | st.dates() | st.times() | st.timedeltas()
    for _ in range(draw(st.integers(0, 4))):
        row = draw(st.sampled_from(rows))
        at = draw(st.integers(0, len(row)))
        row[at : at + draw(st.sampled_from([1, 1, 1, 0, 9]))] = [draw(cells)]
    rows = draw(st.just(rows) | st.lists(st.sampled_from(rows), max_size=6))
    if draw(st.integers(0, 3)) == 0:
        return fuzz_seeds.workbook(rows, draw(st.sampled_from([None, "A2:A3", "A1:C1", "B2:F9"])))
    written = fuzz_seeds.delimited(rows, draw(st.sampled_from(",;\t|")), draw(st.sampled_from(["\n", "\r\n", "\r"])))
    return written.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])), "replace")
