"""Reads the fault trees in a file of the Open-PSA Model Exchange Format. What a model can't hold is refused by name."""

import re
from collections.abc import Collection, Iterator
from typing import TypeVar

from cwplang.diagnostics import excerpt, plural
from cwplang.importing import decimals
from cwplang.importing.fault_tree import (
    Amount,
    Connective,
    Definition,
    Exponential,
    Expression,
    FaultTree,
    Formula,
    MissionTime,
    Reference,
)
from cwplang.importing.markup import Element
from cwplang.importing.ordering import in_dependency_order
from cwplang.importing.refusals import bad_import, given_twice, not_found, require_short_name

_REMARKS = ("label", "attributes")
_CONTAINERS = ("define-fault-tree", "model-data")
_DEFINITIONS = ("define-gate", "define-basic-event", "define-house-event", "define-parameter")
_CONNECTIVES = ("and", "or", "not", "xor", "atleast", "nand", "nor")
_FORMULAS = (*_CONNECTIVES, "gate", "basic-event", "house-event", "event", "constant")
_AMOUNTS = ("float", "int", "parameter", "system-mission-time")
_EXPRESSIONS = (*_AMOUNTS, "exponential")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}

Content = TypeVar("Content")


def read_open_psa(root: Element) -> FaultTree:
    return _Reader(root).fault_tree()


class _Reader:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._events: dict[str, Element] = {}
        self._parameters: dict[str, Element] = {}
        """They have names of their own, which an event may have too."""
        for container in _parts(root, _CONTAINERS):
            for element in _parts(container, _DEFINITIONS):
                self._enter(element)

    def fault_tree(self) -> FaultTree:
        gates = {name: _defined(each, self._formula(each)) for name, each in self._events_of("define-gate")}
        if not gates:
            raise bad_import(self._root.span, "the file defines no gate", "import the file that has the fault tree")
        parameters = {
            name: _defined(each, self._expression(_operands(each, _EXPRESSIONS, 1)[0]))
            for name, each in self._parameters.items()
        }
        house_events = {name: _defined(each, _state(each)) for name, each in self._events_of("define-house-event")}
        basic_events = {
            name: _defined(each, self._probability(each)) for name, each in self._events_of("define-basic-event")
        }
        return FaultTree(
            _ordered(parameters, {name: _amounts(each.content) for name, each in parameters.items()}),
            house_events,
            basic_events,
            _ordered(gates, {name: each.content for name, each in gates.items()}),
        )

    def _enter(self, element: Element) -> None:
        name = element.attribute("name")
        require_short_name(name, element.span)
        if element.attributes.get("role") == "private":
            message = f'{excerpt(name)} has `role="private"`, which can\'t be imported'
            raise bad_import(element.span, message, "remove the role, and give it a name that nothing else has")
        known = self._parameters if element.tag == "define-parameter" else self._events
        if name in known:
            raise given_twice(f"the definition of {excerpt(name)}", element.span, known[name].span)
        known[name] = element

    def _events_of(self, tag: str) -> Iterator[tuple[str, Element]]:
        return ((name, element) for name, element in self._events.items() if element.tag == tag)

    def _formula(self, gate: Element) -> Formula:
        """A loop, since formulas may nest to any depth."""
        backwards: Formula = []
        waiting = _operands(gate, _FORMULAS, 1)
        while waiting:
            element = waiting.pop()
            if element.tag in _CONNECTIVES:
                operands = _operands(element, _FORMULAS, 1 if element.tag == "not" else None)
                backwards.append(Connective(element.tag, len(operands), _least(element, len(operands))))
                waiting += operands
            else:
                _parts(element, ())
                backwards.append(_truth(element) if element.tag == "constant" else self._event(element))
        return backwards[::-1]

    def _event(self, element: Element) -> Reference:
        kind = element.attributes.get("type", "event") if element.tag == "event" else element.tag
        name = _name_among(self._events, element)
        actual = self._events[name].tag.removeprefix("define-")
        if kind not in ("event", actual):
            message = f"{excerpt(name)} is used as {excerpt(kind)}, and defined as `{actual}`"
            raise bad_import(element.span, message, f"refer to it with <{actual}>, or correct the name")
        return Reference(name)

    def _probability(self, event: Element) -> Expression | None:
        return self._expression(_operands(event, _EXPRESSIONS, 1)[0]) if _parts(event, _EXPRESSIONS) else None

    def _expression(self, element: Element) -> Expression:
        if element.tag == "exponential":
            return Exponential(*map(self._amount, _operands(element, _AMOUNTS, 2)))
        return self._amount(element)

    def _amount(self, element: Element) -> Amount:
        _parts(element, ())
        if element.tag == "parameter":
            return Reference(_name_among(self._parameters, element))
        if element.tag == "system-mission-time":
            return MissionTime()
        return decimals.read(element.attribute("value"), element.span)


def _parts(parent: Element, allowed: Collection[str]) -> list[Element]:
    """The children that bear on the meaning."""
    parts = [child for child in parent.children if child.tag not in _REMARKS]
    for part in parts:
        if part.tag not in allowed:
            raise part.unsupported(parent, allowed)
    return parts


def _operands(parent: Element, allowed: Collection[str], count: int | None) -> list[Element]:
    """Exactly so many parts; with no count, at least one."""
    parts = _parts(parent, allowed)
    if not parts or len(parts) != (count or len(parts)):
        message = f"{parent.shown} holds {plural(len(parts), 'element')}, and takes {count or 'at least 1'}"
        raise bad_import(parent.span, message, f"give it {count or 'some'} of these: {', '.join(allowed)}")
    return parts


def _name_among(known: Collection[str], reference: Element) -> str:
    if (name := reference.attribute("name")) not in known:
        advice = "define it; definitions that are in another file must be copied into this one"
        raise not_found(reference.span, f"{excerpt(name)} is not defined", name, known, advice)
    return name


def _least(connective: Element, operands: int) -> int:
    if connective.tag != "atleast":
        return 0
    text = connective.attribute("min")
    if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) > operands:
        message = f"`<atleast>` asks for {excerpt(text)} of {plural(operands, 'event')}"
        raise bad_import(connective.span, message, f"make its min a whole number of at most {operands}")
    return int(text)


def _truth(constant: Element) -> bool:
    if (text := constant.attribute("value")) not in _TRUTHS:
        raise bad_import(constant.span, f"a constant can't be {excerpt(text)}", "write true or false")
    return _TRUTHS[text]


def _state(house_event: Element) -> bool:
    """False if the file doesn't say."""
    return bool(_parts(house_event, ("constant",))) and _truth(_operands(house_event, ("constant",), 1)[0])


def _defined(element: Element, content: Content) -> Definition[Content]:
    label = " ".join(word for child in element.children if child.tag == "label" for word in child.text.split())
    if unit := element.attributes.get("unit"):
        label = f"{label} (in {unit})" if label else f"In {unit}"
    return Definition(content, element.span, label)


def _amounts(expression: Expression) -> list[Amount]:
    return [expression.rate, expression.time] if isinstance(expression, Exponential) else [expression]


def _ordered(
    definitions: dict[str, Definition[Content]], parts: dict[str, Collection[object]]
) -> dict[str, Definition[Content]]:
    """The definitions, each after those that its parts refer to."""
    uses = {
        name: [part.name for part in parts[name] if isinstance(part, Reference) and part.name in definitions]
        for name in definitions
    }
    return {name: definitions[name] for name in in_dependency_order(uses, lambda name: definitions[name].span)}
