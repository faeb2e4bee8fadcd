"""What `=` means between names: of variables and their values, of a loop's words, and in a table's cells.

It depends on what the two sides are, and never on where they stand, except that in a loop's `if` a word is only text.
"""

from flint import fmpq

from cwplang.diagnostics import Code, Problem, closest, listed
from cwplang.graph import build
from cwplang.model.names import spelled
from cwplang.model.nodes import EventNode, Truth
from cwplang.model.rational import ONE, ZERO
from cwplang.model.real import Inexact, Real
from cwplang.model.variable import Variable
from cwplang.semantics.expressions.coercion import position_of
from cwplang.semantics.expressions.reader import Reader
from cwplang.semantics.names import Names, Silenced, unknown_name
from cwplang.semantics.values import Operand, Outcome, Value, Word, label
from cwplang.syntax import tree

_Side = Operand[Value]


def sides(reader: Reader, *nodes: tree.Expression) -> list[_Side]:
    """The two sides of `=`. What a bare name means depends on the side opposite it."""
    names, bare, known = reader.context.names, {}, {}
    for at, node in enumerate(nodes):
        if isinstance(inner := tree.unbracketed(node), tree.Name) and not names.scope.get(name := reader.name(inner)):
            bare[at] = name, inner
        else:
            known[at] = reader.operand(node)
    for at, (name, inner) in reversed(bare.items()):
        definition = names.definitions.get(bare[1 - at][0]) if 1 - at in bare else None
        subject = definition.used_at(nodes[1 - at].span) if definition else known.get(1 - at)
        if subject and (meant := _opposite(reader, subject, name, inner)):
            value = (
                Word(label(subject.value) or "", is_cell=subject.is_cell) if isinstance(meant, Word) else subject.value
            )
            return [subject._replace(value=value), Operand(meant, nodes[at].span)]
    return [known.get(at) or reader.operand(node) for at, node in enumerate(nodes)]


def _opposite(reader: Reader, subject: _Side, name: str, node: tree.Name) -> Outcome | Word | None:
    """A bare name as one of the subject's values, or as a word to match its text. None if it has its usual meaning."""
    names, value, listing = reader.context.names, subject.value, subject.listing
    if listing and reader.is_in_filter and listing.holds(name) and label(value) is not None:
        return Word(name)
    if isinstance(value, Variable) and not value.numbers and (name in value.index or not names.knows(name)):
        if name not in value.index and node.text in names.broken:
            raise Silenced
        return Outcome(value, position_of(value, name, node.span))
    if not listing or not isinstance(value, Word | Outcome | Real):
        return None
    if isinstance(value, Outcome) and name in value.variable.index:
        return Outcome(value.variable, value.variable.index[name])
    named = names.definitions.get(name)
    is_text = isinstance(value, Word) or subject.is_cell
    if named and isinstance(variable := named.value, Variable) and not reader.is_in_filter:
        return (
            Word(name) if isinstance(value, Word) and listing.holds(name) and value.text not in variable.index else None
        )
    if listing.holds(name) and not (named and isinstance(value, Real)):
        return Word(name)
    if not is_text or (named and not isinstance(named.value, Variable)):
        return None
    if reader.is_in_filter or names.knows(name):
        return Word(name)
    if names.broken & {node.text, tree.ANY_NAME}:
        raise Silenced
    words = listing.words.values()
    message = f"{subject.shown} is never {spelled(name)}, and nothing else is called that"
    raise unknown_name(node.span, message, closest(name, words), f"it takes the values {listed(words)}")


def by_name(reader: Reader, left: _Side, right: _Side) -> EventNode | None:
    """`left = right`, unless it is numbers that are being compared."""
    names = reader.context.names
    if not reader.is_in_filter:
        if left.is_cell and right.is_cell:
            left, right = _cells(names, left, right)
        left, right = _as_variable(names, left, right.value), _as_variable(names, right, left.value)
    return _same(reader, left, right) or _same(reader, right, left)


def _cells(names: Names, *cells: _Side) -> list[_Side]:
    """Two cells compare as text, unless one names a variable or a value. Then the other must too."""
    variables = [_variable_named(names, cell.value) for cell in cells]
    if any(variables):
        return [cell._replace(value=variable or cell.value) for cell, variable in zip(cells, variables)]
    for (value, span, *_), other in zip(cells, reversed(cells)):
        if isinstance(value, Word) and _is_a_value(names, other.value) and not _is_a_value(names, value):
            if names.broken:
                raise Silenced
            meant = closest(value.text, (*(variable.name for variable in names.declared_variables), *names.outcomes))
            advice = f"did you mean {spelled(meant)}?" if meant else "correct the cell, or declare the variable above"
            message = f"`{span.text}` is {spelled(value.text)}, which is no variable and no value of one"
            raise Problem(Code.BAD_TABLE, span, message, advice)
    return list(cells)


def _is_a_value(names: Names, cell: Value) -> bool:
    if isinstance(cell, Word) and (cell.text in names.outcomes or cell.number is not None):
        return cell.text in names.outcomes
    text = (label(cell) or "").casefold()
    is_truth = text in ("true", "false", "0", "1")
    return any(is_truth if variable.is_flag else text in variable.index for variable in names.declared_variables)


def _variable_named(names: Names, value: Value) -> Variable | None:
    if not isinstance(value, Word) or value.text in names.outcomes:
        return None
    named = names.definitions.get(value.text)
    return named.value if named and isinstance(named.value, Variable) else None


def _as_variable(names: Names, side: _Side, opposite: Value) -> _Side:
    """A word that names a variable is that variable, if it stands opposite one of its values."""
    if (variable := _variable_named(names, side.value)) and not isinstance(opposite, Variable):
        is_bit = variable.is_flag and isinstance(opposite, fmpq) and opposite in (ZERO, ONE)
        if is_bit or ((text := label(opposite)) and _as_declared(variable, opposite, text) in variable.index):
            return side._replace(value=variable)
    return side


def _same(reader: Reader, left: _Side, right: _Side) -> EventNode | None:
    text = label(right.value)
    match left.value, right.value:
        case Variable(numbers=None) as one, Variable() as other if not (
            one.is_flag and (other.is_flag or other.numbers)
        ):
            return _same_value(one, other, right)
        case (Variable(is_flag=False, numbers=None) as variable, value) | (Variable() as variable, Word() as value) if (
            text
        ):
            return build.is_value(variable, position_of(variable, _as_declared(variable, value, text), right.span))
        case Variable() as variable, Outcome(owner, at) if owner is variable or (owner.is_flag and variable.is_flag):
            return build.is_value(variable, variable.index[owner.values[at]])
        case Variable(is_flag=False) as variable, fmpq() | Inexact() if text:
            return _has_number(reader, variable, text, right)
        case Word(number=fmpq() | Inexact() as number), fmpq() | Inexact() as value:
            return build.compare(number, "=", value)
        case Word() as word, value if text is not None and not isinstance(value, Variable):
            is_loose = word.is_cell or right.is_cell
            return build.truth(word.text == text or (is_loose and _are_alike(reader.context.names, word.text, text)))
        case Outcome(one, here), Outcome(other, there) if left.listing and one is other:
            return build.truth(here == there)
        case Outcome(one, here), Outcome(other) if left.listing and right.listing and one.index.keys() & other.index:
            return build.truth(one.values[here] == text)
        case Outcome(Variable(numbers=None) as owner, at), fmpq() | Truth() if text in owner.index:
            return build.truth(owner.values[at] == text)
    return None


def _same_value(one: Variable, other: Variable, place: _Side) -> EventNode:
    if one.index.keys().isdisjoint(other.index):
        message = f"{one.name} and {other.name} have no value in common"
        raise Problem(Code.WRONG_KIND, place.span, message, f"compare {one.name} with one of its values")
    here = build.per_value(one, list(map(fmpq, range(len(one.values)))))
    return build.compare(here, "=", build.per_value(other, [fmpq(one.index.get(each, -1)) for each in other.values]))


def _has_number(reader: Reader, variable: Variable, text: str, number: _Side) -> EventNode | None:
    """In a loop, `n = i + 1` may fairly run off the end. A number typed out, or in a cell, is a slip."""
    if text in variable.index:
        return build.is_value(variable, variable.index[text])
    is_typed = number.span.text[0].isdigit() and not reader.context.names.is_in_block
    if (is_typed or number.is_cell) and all(each != number.value for each in variable.numbers or ()):
        message = f"{variable.name} is never {number.span.text if is_typed else text}"
        reader.context.warn(Code.NO_EFFECT, number.span, message, f"its values are {listed(variable.values)}")
    return None


def _are_alike(names: Names, one: str, other: str) -> bool:
    """Whether two spellings are one name to a table. They are not if the model declares both, as with `Aa` and `aa`."""
    from cwplang.tables.cells import folded

    are_declared = all(each in names.outcomes or each in names.definitions for each in (one, other))
    return folded(one) == folded(other) and not are_declared


def _as_declared(variable: Variable, value: Value, text: str) -> str:
    """A word names a value whatever its letter case, since it may come from a table."""
    if isinstance(value, Word) and text not in variable.index:
        alike = [each for each in variable.values if each.casefold() == text.casefold()]
        return alike[0] if len(alike) == 1 else text
    return text
