"""Writes the inputs of a fault tree: its parameters, and its basic events with their probabilities."""

from collections.abc import Iterator
from decimal import Decimal

from cwplang.diagnostics import Span, excerpt
from cwplang.importing import decimals
from cwplang.importing.fault_tree import (
    MISSION_HOURS,
    Amount,
    Exponential,
    Expression,
    FaultTree,
    MissionTime,
    Reference,
)
from cwplang.importing.rates import widened_rate
from cwplang.importing.refusals import bad_import
from cwplang.importing.spelling import Namespace, comment

_Ends = tuple[Decimal, Decimal]


class InputWriter:
    """When probabilities are widened, a parameter that gives them is one `unknown`, so that its events move together."""

    def __init__(self, tree: FaultTree, names: Namespace, within: Decimal) -> None:
        self._tree, self._names, self._within = tree, names, within
        self._spelled = {name: names.add(name) for name in tree.parameters}
        self._mission_time = names.fresh("mission_time")
        self._origins: dict[str, str] = {}
        """For each parameter, the one that has its value: itself, unless it is only another name."""
        for name, (content, _, _) in tree.parameters.items():
            self._origins[name] = self._origins[content.name] if isinstance(content, Reference) else name

        expressions: list[tuple[Expression | None, Span]] = [each[:2] for each in tree.parameters.values()]
        expressions += [each[:2] for each in tree.basic_events.values()]
        self._uses_mission_time = any(isinstance(expression, MissionTime) for expression, _ in expressions)
        self._times: set[str | None] = set()
        """The parameters that give a time, which is never widened."""
        for expression, span in expressions:
            if isinstance(expression, Exponential):
                self._require_plain(expression, span)
                self._uses_mission_time |= MissionTime() in (expression.rate, expression.time)
                self._times.add(self._origin(expression.time))

        self._unknowns: dict[str, _Ends] = {}
        """The ends of each widened parameter. If it is an exponential, they are those of its rate."""
        for name, (probability, span, _) in tree.basic_events.items():
            if probability is not None:
                self._require_probability(name, probability, span)
                self._widen_parameter_of(probability)

    def parameter_lines(self) -> Iterator[str]:
        if self._uses_mission_time:
            yield comment("In hours. The imported file doesn't give it, so this is a year.")
            yield f"let {self._mission_time} = {decimals.written(MISSION_HOURS)}"
        for name, (content, _, label) in self._tree.parameters.items():
            if label:
                yield comment(label)
            if (ends := self._unknowns.get(name)) and ends[0] < ends[1]:
                yield f"unknown {self._spelled[name]} in {self._interval(content, ends)}"
            else:
                yield f"let {self._spelled[name]} = {self._written(content)}"

    def event_lines(self) -> Iterator[str]:
        for name, (probability, _, label) in self._tree.basic_events.items():
            event = self._names.spelled[name]
            if label:
                yield comment(label)
            if probability is None:
                yield comment("The imported file gives this no probability, so it may have any.")
                yield f"chance {event}"
            elif isinstance(probability, Decimal):
                yield f"chance {event}; P({event}) {decimals.judged(probability, self._within)}"
            elif self._within and not self._carrier(probability) and len(set(ends := self._ends(probability))) > 1:
                yield f"chance {event}; P({event}) in {self._interval(self._resolved(probability), ends)}"
            else:
                yield f"chance {event} = {self._written(probability)}"

    def _origin(self, expression: Expression) -> str | None:
        return self._origins[expression.name] if isinstance(expression, Reference) else None

    def _resolved(self, expression: Expression) -> Decimal | Exponential:
        """What it stands for, past any names."""
        if isinstance(expression, Reference):
            return self._resolved(self._tree.parameters[self._origins[expression.name]].content)
        return MISSION_HOURS if isinstance(expression, MissionTime) else expression

    def _number(self, amount: Amount) -> Decimal:
        number = self._resolved(amount)
        assert isinstance(number, Decimal)
        return number

    def _require_plain(self, exponential: Exponential, span: Span) -> None:
        if any(isinstance(self._resolved(each), Exponential) for each in (exponential.rate, exponential.time)):
            message = "an `<exponential>` whose rate or time is another `<exponential>` can't be imported"
            raise bad_import(span, message, "give the rate and the time as numbers")

    def _require_probability(self, event: str, probability: Expression, span: Span) -> None:
        if isinstance(number := self._resolved(probability), Decimal) and number > 1:
            message = f"the probability of {excerpt(event)} is {excerpt(decimals.written(number))}, which is above 1"
            raise bad_import(span, message, "correct it; a rate belongs in an <exponential>, with a time")

    def _carrier(self, probability: Expression) -> str | None:
        """The parameter to widen for this probability: its rate if that is one, or else itself."""
        resolved = self._resolved(probability)
        rate = self._origin(resolved.rate) if isinstance(resolved, Exponential) else None
        return next((each for each in (rate, self._origin(probability)) if each and each not in self._times), None)

    def _ends(self, probability: Expression) -> _Ends:
        """Those of the widened probability, or of its rate if it is an exponential."""
        resolved = self._resolved(probability)
        if isinstance(resolved, Exponential):
            return widened_rate(self._number(resolved.rate), self._number(resolved.time), self._within)
        return decimals.widened(resolved, self._within)

    def _widen_parameter_of(self, probability: Expression) -> None:
        """A rate that serves several times gets the ends that widen none of its probabilities by too much."""
        if self._within and (name := self._carrier(probability)):
            low, high = self._ends(probability)
            # An event that can't happen in its time stays so at any rate.
            if low < high or not isinstance(self._resolved(probability), Exponential):
                earlier_low, earlier_high = self._unknowns.get(name, (low, high))
                self._unknowns[name] = max(low, earlier_low), min(high, earlier_high)

    def _interval(self, expression: Expression, ends: _Ends) -> str:
        low, high = (Exponential(end, expression.time) if isinstance(expression, Exponential) else end for end in ends)
        return f"[{self._written(low)}, {self._written(high)}]"

    def _written(self, expression: Expression) -> str:
        match expression:
            case Exponential(rate, time):
                return f"1 - exp(-{self._written(rate)} * {self._written(time)})"
            case Reference(name):
                return self._spelled[name]
            case MissionTime():
                return self._mission_time
        return decimals.written(expression)
