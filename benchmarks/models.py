"""Generated models for the benchmarks. Each takes a size factor, 1 for the usual size, and is the same for a given seed."""

import random
from collections.abc import Callable, Iterator

Lines = Iterator[str]
Generate = Callable[[int, random.Random], Lines]
MODELS: dict[str, tuple[str, Generate, bool]] = {}
"""Each model's description, its generator, and whether it has a larger size."""


def model(description: str, *, grows: bool = True) -> Callable[[Generate], None]:
    def register(generate: Generate) -> None:
        MODELS[generate.__name__] = description, generate, grows

    return register


def text(name: str, factor: int, seed: int) -> str:
    return "\n".join(MODELS[name][1](factor, random.Random(seed))) + "\n"


def distribution(count: int, rng: random.Random) -> list[float]:
    weights = [rng.gammavariate(3, 1) for _ in range(count)]
    total = sum(weights)
    return [weight / total for weight in weights]


def states(count: int) -> str:
    return "states " + ", ".join(f"s{index}" for index in range(count))


def judgments(
    truth: list[float], count: int, rng: random.Random, noise: float = 0.0, events: random.Random | None = None
) -> Lines:
    """Intervals around the truth: first on single states, then on small events, which `events` may choose."""
    events = events or rng
    for index in range(count):
        members = (
            [index] if index < min(len(truth), count // 2) else events.sample(range(len(truth)), events.randint(2, 4))
        )
        centre, width = sum(truth[member] for member in members) * rng.lognormvariate(0, noise), rng.uniform(0.05, 0.4)
        low, high = (min(centre * (1 + sign * width), 0.99) for sign in (-1, 1))
        yield f"P({' or '.join(f's{member}' for member in members)}) in [{low:.4g}, {high:.4g}] @ {rng.uniform(0.2, 1):.2f}"


def decisions(count: int, size: int, rng: random.Random) -> Lines:
    for index in range(count):
        yield f"decision d{index} = {[round(rng.gauss(0, 1), 2) for _ in range(size)]}"


def flat(size: int, options: int, judged: int, rng: random.Random) -> Lines:
    yield states(size)
    yield from decisions(options, size, rng)
    yield from judgments(distribution(size, rng), judged, rng)


def hazards(size: int, options: int, rng: random.Random) -> Lines:
    """Every state but the last is rare and ruinous."""
    truth = [chance * size * 1e-9 for chance in distribution(size - 1, rng)]
    yield from (states(size), *judgments(truth, 2 * len(truth), rng))
    for index in range(options):
        yield f"decision d{index} = {[*(-round(rng.expovariate(1e-9)) for _ in truth), -rng.randint(0, size // 5)]}"


def disputed(experts: int, rng: random.Random, *, same_terms: bool = True) -> Lines:
    truth, questionnaire = distribution(30, rng), rng.random()
    yield states(30)
    yield from decisions(10, 30, rng)
    for expert in range(experts):
        events = random.Random(questionnaire) if same_terms else rng
        yield from (f"expert e{expert} {{", *judgments(truth, 25, rng, 0.3, events), "}")


@model("show, posterior and audit: 100 values, 1,000 answers")
def learning(factor: int, rng: random.Random) -> Lines:
    truth = distribution(100 * factor, rng)
    yield from (states(len(truth)), "carnap lambda = 10 {", *judgments(truth, 50 * factor, rng), "}")
    yield "observe " + ", ".join(f"s{state}: {rng.randint(0, 9)}" for state in range(len(truth)))
    yield from ("show", "posterior", "audit {")
    for seen in range(10 * factor):
        yield from (f"after s{seen}: P(s{k}) = {(4 * truth[k] + (k == seen)) / 5:.4g}" for k in range(100))
    yield "}"


@model("rank: 200 decisions, 50 states")
def rank(factor: int, rng: random.Random) -> Lines:
    yield from (*flat(50, 200 * factor, 100, rng), "rank")


@model("mbr, infer and bounds @: 100 states, 200 bounds")
def inference(factor: int, rng: random.Random) -> Lines:
    yield from flat(100 * factor, 0, 100 * factor, rng)
    event = " or ".join(f"s{index}" for index in range(20))
    yield from (f"mbr P({event})", f"infer P({event}) >= 1e-3", f"bounds P({event}) @ 0.5")


@model("check, reconcile and bounds: 5,000 bounds, 50 separate conflicts")
def conflicts(factor: int, rng: random.Random) -> Lines:
    truth = distribution(100, rng)
    yield states(100)
    yield from judgments(truth, 2450 * factor, rng)
    for state in rng.sample(range(100), 50):
        yield f"P(s{state}) >= {truth[state] * rng.uniform(1.5, 2):.4g} @ {rng.uniform(0.2, 1):.2f}"
    yield from ("check", "reconcile", "bounds P(s0), P(s1 or s2)")


@model("check, reconcile and bounds: 40 experts who all disagree on the same 25 terms")
def experts(factor: int, rng: random.Random) -> Lines:
    yield from (*disputed(40 * factor, rng), "check", "reconcile", "bounds P(s0), P(s1 or s2)")


@model("rank: 10 experts, each with 13 terms of her own", grows=False)
def silence(factor: int, rng: random.Random) -> Lines:
    yield from (*disputed(10, rng, same_terms=False), "rank")


@model("panel: 10 experts, and so 45 pairs")
def panel(factor: int, rng: random.Random) -> Lines:
    yield from (*disputed(10 * factor, rng), "panel")


@model("choose, all criteria: 100 decisions, 40 states")
def choose(factor: int, rng: random.Random) -> Lines:
    yield from (*flat(40, 100 * factor, 60, rng), "choose")


@model("ask about every term: 20 decisions, 20 states")
def ask(factor: int, rng: random.Random) -> Lines:
    yield from (*flat(20, 20 * factor, 40, rng), "ask")


@model("explain: 500 decisions, 100 states")
def explain(factor: int, rng: random.Random) -> Lines:
    yield from (*flat(100, 500 * factor, 150, rng), "explain d0", "explain d1")


@model("value of a test with 4 results: 6 decisions, 20 states")
def value(factor: int, rng: random.Random) -> Lines:
    size = 20 * factor
    yield from (*flat(size, 6, 2 * size, rng), "variable test: a, b, c, d")
    for state in range(size):
        for outcome, chance in zip("abcd", distribution(4, rng)):
            yield f"P({outcome} | s{state}) in [{0.9 * chance:.4g}, {min(1.1 * chance, 1):.4g}]"
    yield from ("value of test", "value")


@model("sweep: 50 x 50")
def sweep(factor: int, rng: random.Random) -> Lines:
    yield from ("variable storm", "let p = 0.1", "let premium = 12", "P(storm) = p +/- 0.01")
    yield from (
        "decision insure = -premium",
        "decision bear = -100 * storm",
        "decision half = -0.45 * premium - 50 * storm",
    )
    yield f"sweep p in 0.01..0.5 step 0.01, premium in 1..{50 * factor}"


@model("rank: 10,000 strategies from pick")
def strategies(factor: int, rng: random.Random) -> Lines:
    results, truth = 3 + len(str(factor)), distribution(6, rng)
    yield from (states(6), *judgments(truth, 12, rng))
    yield from (f"let o{index} = {[round(rng.gauss(0, 50)) for _ in truth]}" for index in range(10))
    yield from (f"let u{index} = 1 * o{index}" for index in range(10))
    yield f"variable test: 1..{results}"
    for state in range(6):
        for outcome, chance in enumerate(distribution(results, rng), 1):
            yield f"P(test = {outcome} | s{state}) in [{0.9 * chance:.4g}, {min(1.1 * chance, 1):.4g}]"
    yield from (f"decision plan = pick({', '.join(f'u{index}' for index in range(10))} | test) - 1", "rank")


@model("bounds: independent over 11 variables", grows=False)
def independent(factor: int, rng: random.Random) -> Lines:
    for index in range(11):
        chance = rng.uniform(0.05, 0.3)
        yield from (f"variable x{index}", f"P(x{index}) in [{chance:.3f}, {1.2 * chance:.3f}]")
    names = [f"x{index}" for index in range(11)]
    yield from (f"independent {', '.join(names)}", f"bounds P({' + '.join(names)} >= 3)")


def linked(length: int, scale: float, rng: random.Random) -> Lines:
    yield from ("variable x0", f"P(x0) in [{0.2 * scale:.3g}, {0.4 * scale:.3g}]")
    for index in range(1, length):
        stay, start = rng.uniform(0.8, 0.95), rng.uniform(0.01, 0.1)
        yield f"variable x{index}"
        yield f"P(x{index} | x{index - 1}) in [{stay:.3f}, {stay + 0.02:.3f}]"
        yield f"P(x{index} | not x{index - 1}) in [{start * scale:.3g}, {(start + 0.01) * scale:.3g}] @ 0.5"
    yield from ("check", f"bounds P(x{length - 1})")


@model("bounds: a chain of 100 variables")
def chain(factor: int, rng: random.Random) -> Lines:
    return linked(100 * factor, 1, rng)


@model("bounds: a chain of 100 variables with probabilities near 1e-9")
def rare_chain(factor: int, rng: random.Random) -> Lines:
    return linked(100 * factor, 1e-8, rng)


@model("rank: 40 decisions, 60 states with probabilities near 1e-9")
def rare_rank(factor: int, rng: random.Random) -> Lines:
    yield from (*hazards(60, 40 * factor, rng), "rank")


@model("rank and bounds: probabilities near 1e-9, 500 states")
def rare(factor: int, rng: random.Random) -> Lines:
    yield from (*hazards(500 * factor, 10, rng), "rank", f"bounds P(s0 or s1), P(s0 | not s{500 * factor - 1})")


@model("lint only: 20,000 judgments")
def parsing(factor: int, rng: random.Random) -> Lines:
    yield "states a, b, c"
    yield from (f"P({rng.choice('abc')}) in [{rng.uniform(0, 0.3):.3f}, 0.9] @ 0.5" for _ in range(20_000 * factor))


@model("rank with a judged utility: 10 states, 12 decisions, 8 outcomes", grows=False)
def joint(factor: int, rng: random.Random) -> Lines:
    outcomes = [0, *sorted(rng.sample(range(5, 100, 5), 6)), 100]
    yield from (states(10), *judgments(distribution(10, rng), 20, rng), "utility on [0, 100] {")
    for outcome in outcomes[1:-1]:
        yield f"U({outcome}) = {(outcome / 100) ** 0.6:.3f} +/- 0.03 @ {rng.uniform(0.3, 1):.2f}"
    yield from ("}", *(f"decision d{k} = {rng.choices(outcomes, k=10)}" for k in range(12)), "rank")


@model("rank: a tree of 2 tests with 3 results, and then 4")
def tree(factor: int, rng: random.Random) -> Lines:
    """Two more tests make ten times the occasions of choice."""
    count = 2 * len(str(factor))
    yield from ("chance ill", "P(ill) in [0.2, 0.25]")
    yield from ("decision treat = if ill then -20 else -30", "decision wait = -100 * ill")
    for index in range(count):
        yield f"chance t{index}: 1..3 given ill"
        for side, chances in ("ill", (0.65, 0.18)), ("not ill", (0.12, 0.25)):
            for value, chance in enumerate(chances, 1):
                low, high = (chance * (1 + sign * rng.uniform(0.02, 0.1)) for sign in (-1, 1))
                yield f"P(t{index} = {value} | {side}) in [{low:.4g}, {high:.4g}]"
        yield f"let go{index} = pick(treat, wait{f', go{index - 1}' if index else ''} | t{index}) - 1"
    yield from (f"decision start = go{count - 1}", "rank")


@model("bounds: quantiles from 50 experts on 20 items")
def quantiles(factor: int, rng: random.Random) -> Lines:
    for item in range(20 * factor):
        yield f"continuous x{item} in [0.01, 10000] log"
        for expert in range(50):
            middle, spread = rng.lognormvariate(3, 0.5), rng.uniform(1.5, 4)
            points = f"5%: {middle / spread:.4g}, 50%: {middle:.4g}, 95%: {middle * spread:.4g}"
            yield f"expert e{expert} {{ quantiles x{item} [{points}] }}"
    yield "bounds"


@model("rank and value of 20 bands: 1,000 equally likely rows")
def rows(factor: int, rng: random.Random) -> Lines:
    yield from (f"variable row: 1..{1000 * factor}", "uniform row")
    for name, spread in ("a", 30), ("b", 50), ("c", 70):
        yield f"decision {name} = {[round(rng.gauss(100, spread), 3) for _ in range(1000 * factor)]}"
    yield from ("rank", "value of bands(a, 20)")
