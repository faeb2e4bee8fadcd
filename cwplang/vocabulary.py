"""The language's words, and a line of help for each. Plain data, so that a highlighter can load it without the parser.

The lexers, completion, hover and `:help` all read this. A new word goes here, and tests/syntax/test_highlight.py holds it to the
grammar; editor-support/wordlists.py copies it to the editors.
"""

from enum import Enum
from typing import NamedTuple

from cwplang.model import names


class Entry(NamedTuple):
    summary: str
    example: str
    """Whole statements, about names that are declared elsewhere."""


class Kind(Enum):
    """What a name in a model stands for."""

    VARIABLE = "variable"
    UNKNOWN = "unknown"
    VALUE = "value"
    LITERAL = "literal"
    """A number, `true` or `false`, as a variable's value."""
    LET = "let"
    DECISION = "decision"
    EXPERT = "expert"
    PARAMETER = "parameter"
    """Of a loop, a sum or a utility."""
    WORD = "name"
    """Listed for a loop to run over."""
    UNDECLARED = "undeclared"
    """A table may have declared it."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


RESERVED = names.RESERVED
"""Keywords everywhere. Each of the others is a name wherever it can't be a keyword."""
CONSTANTS = _words("true false")
OPERATORS = _words("and or xor not implies in")

DECLARATIONS = _words(
    "states variable chance continuous even unknown unknowns let decision decisions stakes settle include utility "
    "weighting title unit"
)
CLAIMS = _words("prefer uniform quantiles bet tradeoff")
"""They open a judgment, which may follow `assume` or `infer`."""
QUERY_CLAUSES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("check", "reconcile", "posterior", "show", "panel", "audit"), ()),
    **dict.fromkeys(("rank", "mbr", "explain", "sweep", "infer", "recommend", "tornado"), ("given",)),
    **dict.fromkeys(("choose", "value"), ("given", "at")),
    "bounds": ("given", "at", "@"),
    "ask": ("at",),
}
"""Each query, with the clauses that it takes besides `by`."""
QUERIES = frozenset(QUERY_CLAUSES)
STATEMENTS = DECLARATIONS | CLAIMS | QUERIES | _words("assume independent carnap observe after expert for")
"""The keywords that open a statement."""

CLAUSES = _words("within lambda fit weight regardless of as ignore count near")
"""The unreserved keywords that go on with a statement. Most follow an operand, where no name could stand."""
FOLLOWERS = {"value": "of", "regardless": "of", "check": "utility", "reconcile": "utility", "carnap": "lambda"}
"""The others, by the keyword that they follow."""

KEYWORDS = RESERVED | STATEMENTS | CLAUSES

TERMS = _words("P E U W")
FUNCTIONS = _words("min max abs exp log sqrt sum any all pick bands missing index median quantile")

OPTIONS = {
    "stakes": ("loss", "range"),
    "settle": ("evenly", "least_loss"),
    "weighting": ("tversky_kahneman", "prelec", "goldstein_einhorn"),
    "choose": ("maximin", "maximax", "hurwicz", "interval", "maximal", "admissible", "regret"),
}
"""Names that mean something only after one keyword."""

# fmt: off
TOPICS: dict[str, dict[str, Entry]] = {
    "declarations": {
        "states": Entry(
            "Declares the states of the world, of which exactly one is true. `states from` reads a row per state from tables.",
            'states dry, wet, soaking\nstates from "costs.csv", "effects.csv"'),
        "variable": Entry(
            "Declares something uncertain and its values; without values, it is true or false. The states are all "
            "combinations of all variables' values.",
            "variable oil: dry, wet, soaking\nvariable rain, strike\nvariable demand: 0..100 step 10"),
        "chance": Entry(
            "Declares a variable that depends on its parents and on nothing else, so that probabilities multiply. They "
            "are judged for each value of the parents, or given by a formula; in a list, `rest` is 1 minus the others.",
            "chance ill\nchance test given ill\nchance course: mild, severe = if ill then [rest, 0.2] else [1, 0]"),
        "continuous": Entry(
            "Declares a variable that can take any value between two certain limits. It has no grid and no fitted curve: "
            "answers cover every distribution that meets the judgments. `log` is its scale for `even` and for figures.",
            "continuous reserves in [1, 1000] log"),
        "even": Entry(
            "Assumes that a continuous variable's probability is spread evenly, on its scale, between the numbers at which "
            "each person's judgments cut it. With sharp quantiles this is Cooke's distribution.",
            "continuous margin in [0, 50]\neven margin"),
        "unknown": Entry(
            "Declares a fixed number that isn't known, and its certain limits. It has one value wherever it stands, and "
            "can be judged as a term is.",
            "unknown risk in [0.3, 1]\nrisk in [0.5, 0.8] @ 0.8"),
        "near": Entry(
            "An unknown's best estimate. Level Q moves it the share Q of the way to either limit.",
            "unknown price in [9, 15] near 12"),
        "unknowns": Entry(
            "Reads an unknown from each row of a table with the columns name, low, high and, if there, base and confidence.",
            'unknowns from "inputs.csv"'),
        "let": Entry(
            "Names a number, list, event or quantity. `--set` and `sweep` can override a top-level number.",
            "let cost = 70\nlet bad = dry or strike"),
        "decision": Entry(
            "Declares an option and its payoff in each state. More is better.",
            "decision drill = [dry: -70, wet: 50, else: 200]\ndecision sell = 20"),
        "decisions": Entry(
            "Reads a decision from each row of a table: its name first, then a payoff under each event's header.",
            'decisions from "payoffs.csv"'),
        "assume": Entry(
            "States a fact, which never gives: either an event, to rule out the states that break it, or a probability.",
            "assume not (dry and closed)\nassume P(red) = 1/3"),
        "title": Entry(
            "The question that the model is to answer. It heads the report and the recommendation.",
            'title "Raise the barrier?"'),
        "unit": Entry("What payoffs are counted in, for text, figures and the report.", 'unit "k€"'),
        "stakes": Entry(
            "Sets what each bet is scaled by: its worst `loss` (the default), or its whole `range`.",
            "stakes range"),
        "loss": Entry(
            "The default scale for stakes: a bet's worst loss is its confidence. Small lower bounds are then very stiff.",
            "stakes loss"),
        "range": Entry(
            "A scale for stakes under which lower and upper bounds on a rare event give equally readily.",
            "stakes range"),
        "settle": Entry(
            "Sets how the queries below settle contradictions and combine experts: `evenly` (the default) or by `least_loss`.",
            "settle least_loss"),
        "evenly": Entry(
            "The default way to settle: every number in a conflict gives by the same factor in odds, and experts are averaged.",
            "settle evenly"),
        "least_loss": Entry(
            "Nau's way to settle: the distributions of least loss, with the experts' losses pooled.",
            "settle least_loss"),
    },
    "judgments": {
        "P": Entry(
            "The probability of an event, perhaps given another. Compare it with a number, or with another, to judge it.",
            "P(wet) in [20%, 40%] @ 0.5\nP(closed | wet) >= 0.3\nP(wet) >= 2 * P(soaking)"),
        "E": Entry(
            "The expectation of a quantity or of a decision's payoff, perhaps given an event.",
            "E(demand | rain) <= 180 @ 0.3"),
        "@": Entry(
            "A judgment's confidence, from 0 to 1, and 1 if left out. It is the share of a stake that you would risk on it, "
            "not a chance of being right. On `bounds`, asks what can be inferred with that confidence.",
            "P(wet) >= 0.2 @ 0.8\nbounds P(wet) @ 0.5"),
        "in": Entry(
            "Puts a term or a quantity between two ends, both included; after `for` or `sweep`, gives the values to run over.",
            "P(wet) in [0.2, 0.4]"),
        "given": Entry(
            "Puts a condition on a judgment or a query. Inside P(...) and E(...) it is the same as `|`.",
            "P(wet given closed) >= 0.4\nrank given closed"),
        "prefer": Entry(
            "Judges that one decision has at least the expected utility of another.",
            "prefer drill to sell given closed @ 0.4"),
        "to": Entry(
            "Joins the two decisions of a `prefer`, or the two outcomes on each side of a `tradeoff`.",
            "prefer drill to sell"),
        "uniform": Entry(
            "Judges that all the values of a variable are equally likely.",
            "uniform oil within 20% @ 0.5"),
        "within": Entry(
            "Loosens `uniform`: each probability may differ from an equal share by this part of that share.",
            "uniform oil within 20%"),
        "quantiles": Entry(
            "Judges that a variable lies below each number with the probability before it.",
            "continuous delay in [0, 60]\nquantiles delay [10%: 2, 50%: 9, 90%: 30] @ 0.8"),
        "median": Entry(
            "The value that a continuous or numeric variable is as likely to lie below as above. It can be judged against "
            "numbers, or asked for with `bounds`.",
            "median(demand) in [20, 40]\nbounds median(demand | rain)"),
        "quantile": Entry(
            "The value that a continuous or numeric variable lies below with a given probability.",
            "quantile(demand, 90%) <= 80\nbounds quantile(demand, 95%)"),
        "regardless": Entry(
            "Makes a judgment hold given each possible value of some other variables, too.",
            "P(t2 | ill) >= 0.9 regardless of t1"),
        "of": Entry(
            "Names the variables after `regardless` or `value`.",
            "P(t2) >= 0.1 regardless of t1\nvalue of seismic"),
        "independent": Entry(
            "Makes every bound about one of these variables alone hold regardless of the others. Nothing is independent "
            "unless you say so.",
            "independent t1, t2, t3 given ill"),
    },
    "queries": {
        "check": Entry(
            "Can the judgments all hold? If not, shows which clash, the incoherence, and a Dutch book against them.",
            "check\ncheck utility"),
        "reconcile": Entry(
            "The least change to the judgments that ends their contradictions, ready to paste.",
            "reconcile"),
        "rank": Entry(
            "Orders the decisions by distance: how far the judgments must be stretched for each to be the best.",
            "rank\nrank given closed"),
        "bounds": Entry(
            "The least and greatest value that the judgments allow a term; alone, those of every value of every variable.",
            "bounds P(wet | closed), E(drill)\nbounds P(wet) at 0.1"),
        "mbr": Entry(
            "The marginal Bayes risk: a curve of how well each value of a term fits the judgments. Its facets are the "
            "bounds that follow, each with its confidence.",
            "mbr P(wet | closed)"),
        "infer": Entry(
            "The most confidence with which a judgment follows from those above.",
            "infer P(wet) >= 0.25\ninfer prefer drill to sell"),
        "show": Entry(
            "The model as the solver sees it: the variables, each bound after correction and updating, and the payoffs.",
            "show"),
        "explain": Entry(
            "Why a decision ranks where it does: a closest distribution that makes it best, and the bounds against it.",
            "explain drill"),
        "choose": Entry(
            "The decisions that each classical criterion picks; alone, under all the criteria.",
            "choose maximin, hurwicz(0.3), regret"),
        "ask": Entry(
            "Where the best decision flips as a term varies, and which judgment is best sharpened next.",
            "ask\nask P(wet), P(closed)"),
        "value": Entry(
            "The least and most that it is worth paying to see variables, events, quantities or the state before deciding.",
            "value of seismic"),
        "bands": Entry(
            "After `value of`: a quantity's values, sorted, cut into so many runs of about equally many states.",
            "value of bands(demand, 2)"),
        "sweep": Entry(
            "Ranks the decisions again for each value of one or two `let` numbers, and says where the best one changes.",
            "sweep cost in 50..100 step 10"),
        "recommend": Entry(
            "What to do, what that could cost if it is wrong, and where along each input the choice would change.",
            "recommend\nrecommend given closed"),
        "tornado": Entry(
            "Ranks the inputs by how far each moves a term, when it is set to one end of its range and then the other.",
            "tornado P(wet or soaking)"),
        "at": Entry(
            "Asks a query at a level: over all the distributions whose loss is at most that.",
            "bounds P(wet) at 0.1"),
    },
    "criteria": {
        "maximin": Entry("Chooses the highest lower expectation.", "choose maximin"),
        "maximax": Entry("Chooses the highest upper expectation.", "choose maximax"),
        "hurwicz": Entry(
            "Chooses the best blend of upper and lower expectation. The optimism, 0.5 if left out, weighs the upper one.",
            "choose hurwicz(0.3)"),
        "interval": Entry(
            "Keeps each decision whose upper expectation is below no other's lower one.", "choose interval"),
        "maximal": Entry("Keeps each decision that no other beats under every distribution.", "choose maximal"),
        "admissible": Entry("Keeps each decision that is best under some distribution.", "choose admissible"),
        "regret": Entry("Chooses the least worst expected shortfall against another decision.", "choose regret"),
    },
    "learning": {
        "carnap": Entry(
            "A prior for one variable, which Carnap's rule updates with the cases observed. Empty, it is the imprecise "
            "Dirichlet model.",
            "carnap oil lambda = 4 {\n    P(dry) in [0.4, 0.6] @ 0.8\n}"),
        "lambda": Entry("How many cases the prior of a `carnap` block is worth.", "carnap oil lambda = 2 {}"),
        "observe": Entry(
            "Records cases for `carnap` blocks to count. A count is 1 if left out. `observe from` reads a row per case.",
            'observe dry: 22, wet: 12, soaking\nobserve from "cases.csv"'),
        "posterior": Entry("Each `carnap` block's bounds on the next case, before and after the data.", "posterior"),
        "audit": Entry(
            "Tests an expert's own updating against the conditions behind Carnap's rule, and fits that rule to it.",
            "audit disease {\n    P(flu) = 0.2\n    after flu: P(flu) = 0.36\n}"),
        "after": Entry(
            "In an `audit`: the answer that the expert gives after seeing these cases, in this order.",
            "audit disease {\n    after flu, cold: P(covid) = 0.2\n}"),
    },
    "attitudes": {
        "utility": Entry(
            "What payoffs are worth to you: a formula, points joined by straight lines, or judgments about U.",
            "utility(x) = 1 - exp(-x / 500)\nutility [0: 0, 10: 0.4, 100: 1]\nutility on [0, 100] { U(50) >= 0.6 }"),
        "U": Entry("The utility of an amount or a payoff. Without `utility`, U(x) is x.", "bounds E(U(drill))"),
        "tradeoff": Entry(
            "In a judged utility: the rise between the first two outcomes is worth as much as that between the last two.",
            "utility on [0, 100] {\n    tradeoff 0 to 10 ~ 10 to 25 @ 0.8\n}"),
        "bet": Entry(
            "Judges an event by the price, or the buying and selling prices, of a prize that is paid if it happens.",
            "bet 1000 on rain ~ 300 @ 0.5\nbet 1000 on rain ~ [250, 350]"),
        "on": Entry("Gives the event of a `bet`, or the range of a judged `utility`.", "bet 1000 on rain ~ 300"),
        "W": Entry(
            "An event's decision weight: its probability as the `weighting` above distorts it.",
            "W(rain) in [0.3, 0.4] @ 0.5"),
        "weighting": Entry(
            "How probabilities are distorted in the bets and W(...) below, so that they can be corrected. P(...) is untouched.",
            "weighting prelec(0.65)"),
        "fit": Entry(
            "Fits a weighting's parameters to measured weights, by least squares.",
            "weighting prelec fit [0.1: 0.18, 0.5: 0.42, 0.9: 0.71]"),
        "tversky_kahneman": Entry(
            "The weighting p^γ / (p^γ + (1-p)^γ)^(1/γ), for γ of 0.28 or more.", "weighting tversky_kahneman(0.61)"),
        "prelec": Entry(
            "The weighting exp(-δ (-ln p)^γ). It takes γ, then δ, which is 1 if left out.", "weighting prelec(0.65, 1)"),
        "goldstein_einhorn": Entry(
            "The weighting δ p^γ / (δ p^γ + (1-p)^γ). It takes γ, then δ.", "weighting goldstein_einhorn(0.44, 0.77)"),
    },
    "experts": {
        "expert": Entry(
            "One person's judgments. The experts' views are averaged by weight. Naming her again adds to her judgments.",
            "expert alice weight 2 {\n    P(wet) >= 0.3 @ 0.8\n}"),
        "weight": Entry(
            "How much an expert counts in the pool: 1 if left out, and 0 leaves her out.",
            "expert alice weight 2 { P(wet) >= 0.3 }"),
        "by": Entry("Answers a query from these experts alone.", "rank by alice, bob"),
        "panel": Entry("How much each pair of experts disagrees, and what changes without each expert.", "panel"),
    },
    "repetition": {
        "for": Entry(
            "Repeats statements for each item of a range, a list or a variable's values, or for each row of a table.",
            "for q in 100..300 step 50 {\n    decision order[q] = 5 * min(q, demand) - 3 * q\n}"),
        "step": Entry("The distance between a range's numbers, 1 if left out.", "variable demand: 0..100 step 10"),
        "from": Entry(
            "Reads a CSV, TSV or xlsx table, after `states`, `decisions`, `observe` or `for`.",
            'for row from "panel.csv" {\n    P(holds[row.claim]) >= row.lower\n}'),
        "missing": Entry(
            "Whether a table's cell is empty or NA.",
            'for row from "panel.csv" if not missing(row.lower) {\n    P(wet) >= row.lower\n}'),
        "index": Entry(
            "A row's number in its table, from 1.",
            'for row from "panel.csv" {\n    expert person[index(row)] { P(wet) >= row.lower }\n}'),
        "as": Entry(
            "Names a table's columns with an index, so that tables with the same headings can be read together.",
            'states from "costs.csv" as cost, "effects.csv" as effect'),
        "ignore": Entry("Leaves columns of a table out.", 'decisions from "payoffs.csv" ignore "Outlay", "Rank"'),
        "count": Entry("The column that says how many cases each row stands for.", 'observe from "cases.csv" count n'),
        "include": Entry(
            "Stands for another file's statements. A path is relative to the file that names it.", 'include "common.cwp"'),
        "pick": Entry(
            "A later choice among named options, made after seeing the variables or events behind `|`. The decision "
            "expands to every strategy.",
            "decision survey = pick(drill, sell | seismic) - 10"),
    },
    "expressions": {
        "and": Entry("Both events happen. Inside P(...) a comma means the same.", "P(wet and closed) <= 0.2"),
        "or": Entry("At least one of the events happens.", "P(wet or soaking) >= 0.4"),
        "xor": Entry("Exactly one of two events happens.", "P(rain xor strike) <= 0.5"),
        "not": Entry("The event does not happen.", "P(wet | not closed) <= 0.2"),
        "implies": Entry("The first event does not happen without the second.", "assume soaking implies closed"),
        "if": Entry(
            "Chooses between two values by an event. After `for`, it skips the rounds that fail a test.",
            "decision walk = if rain then -10 else 0"),
        "then": Entry("The value of an `if` where its event happens.", "decision walk = if rain then -10 else 0"),
        "else": Entry(
            "The value of an `if` where its event fails, or of a list of cases in the states that no other case covers.",
            "decision drill = [dry: -70, else: 100]"),
        "true": Entry("The sure event, and one value of a variable declared without values.", "P(rain = true) >= 0.2"),
        "false": Entry("The impossible event, and one value of a variable declared without values.", "P(rain = false) >= 0.6"),
        "min": Entry("The least of its arguments, or of a value over a range, in each state.", "let sold = min(200, demand)"),
        "max": Entry(
            "The greatest of its arguments, or of a value over a range, in each state.", "let unsold = max(200 - demand, 0)"),
        "sum": Entry("Adds a value up over a range. Events count as 0 and 1.", "let failures = sum(fails[i] for i in 1..8)"),
        "any": Entry("The event that at least one of some events happens.", "let down = any(fails[i] for i in 1..8)"),
        "all": Entry("The event that every one of some events happens.", "let dead = all(fails[i] for i in 1..8)"),
        "abs": Entry("A number without its sign.", "let miss = abs(demand - 200)"),
        "exp": Entry("e to the power of a number.", "utility(x) = 1 - exp(-x / 500)"),
        "log": Entry("The natural logarithm.", "utility(x) = log(x + 1000)"),
        "sqrt": Entry("The square root.", "utility(x) = sqrt(x + 100)"),
    },
}
# fmt: on

HELP: dict[str, Entry] = {word: entry for topic in TOPICS.values() for word, entry in topic.items()}
