"""Small files to import, built in code, and what comes of importing them."""

from decimal import Decimal
from xml.sax.saxutils import quoteattr

import pytest
from support import result

from cwplang.diagnostics import Problem, Source
from cwplang.importing.convert import model_from
from cwplang.syntax.formatter import formatted


def imported(text, within="0"):
    return model_from(Source("input", text), Decimal(within))


def statements(text, within="0"):
    """The model's lines, without the comments and the blank ones."""
    return [line for line in imported(text, within).splitlines() if line and not line.startswith("#")]


def refusal(text, within="0"):
    """The error that the file must give."""
    with pytest.raises(Problem) as caught:
        imported(text, within)
    return caught.value.diagnostic


def bounds(model, *terms):
    """The lower and upper end of each term, in one flat list. The model must be as `cwp fmt` would leave it."""
    assert formatted(Source("model.cwp", model)) == (model, ())
    found = result(f"{model}bounds {', '.join(terms)}")["bounds"]
    return [each[end] for each in found for end in ("lower", "upper")]


def open_psa(*definitions):
    return '<opsa-mef><define-fault-tree name="t">\n{}\n</define-fault-tree></opsa-mef>'.format("\n".join(definitions))


def define(kind, name, content=""):
    return f"<define-{kind} name={quoteattr(name)}>{content}</define-{kind}>"


def events(*names):
    return "".join(f"<event name={quoteattr(name)}/>" for name in names)


def number(value):
    return f'<float value="{value}"/>'


def parameter(name):
    return f'<parameter name="{name}"/>'
