"""Reads a Bayesian network in XMLBIF, version 0.3. Its tags may be in either case."""

from cwplang.diagnostics import excerpt
from cwplang.importing.markup import Element
from cwplang.importing.network import Node, Numbers, Table, Variable, Word, assembled
from cwplang.importing.refusals import bad_import, given_twice


def read_xmlbif(root: Element) -> list[Node]:
    (networks,) = _children(root, "NETWORK")
    network = _only(networks, "NETWORK", root)
    _, variables, definitions = _children(network, "NAME", "VARIABLE", "DEFINITION")
    if not variables:
        raise bad_import(network.span, "the network has no variable", "add a <VARIABLE> for each")
    return assembled([_variable(each) for each in variables], [_table(each) for each in definitions])


def _variable(element: Element) -> Variable:
    names, outcomes = _children(element, "NAME", "OUTCOME")
    name = _word(_only(names, "NAME", element))
    kind = next((value for key, value in element.attributes.items() if key.upper() == "TYPE"), "nature")
    if kind.lower() not in ("nature", "chance", "discrete"):
        message = f"{excerpt(name.text)} is of the type {excerpt(kind)}, which can't be imported"
        advice = "keep only the variables of the type `nature`, and add decisions and payoffs to the model afterwards"
        raise bad_import(element.span, message, advice)
    return Variable(name, [_word(each) for each in outcomes])


def _table(element: Element) -> Table:
    children, parents, tables = _children(element, "FOR", "GIVEN", "TABLE")
    child, (text, span) = _word(_only(children, "FOR", element)), _word(_only(tables, "TABLE", element))
    return Table(child, [_word(each) for each in parents], Numbers(text.split(), span))


def _children(parent: Element, *tags: str) -> list[list[Element]]:
    """Those with each tag. Properties are skipped, and anything else is refused."""
    found: dict[str, list[Element]] = {tag: [] for tag in tags}
    for child in parent.children:
        if (tag := child.tag.upper()) in found:
            found[tag].append(child)
        elif tag != "PROPERTY":
            raise child.unsupported(parent, tags)
    return list(found.values())


def _only(elements: list[Element], tag: str, parent: Element) -> Element:
    if not elements:
        raise bad_import(parent.span, f"{parent.shown} has no `<{tag}>`", "add one")
    if len(elements) > 1:
        raise given_twice(f"`<{tag}>`", elements[1].span, elements[0].span)
    return elements[0]


def _word(element: Element) -> Word:
    _children(element)
    return Word(element.text, element.span)
