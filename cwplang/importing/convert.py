"""From the text of a Bayesian network or a fault tree to the text of a model."""

from collections.abc import Iterable
from decimal import Decimal, localcontext
from pathlib import PurePath

from cwplang import limits
from cwplang.diagnostics import Code, Problem, Source
from cwplang.importing import decimals
from cwplang.importing.bif import read_bif
from cwplang.importing.fault_tree_model import fault_tree_lines
from cwplang.importing.markup import read_xml
from cwplang.importing.network_model import network_lines
from cwplang.importing.open_psa import read_open_psa
from cwplang.importing.refusals import bad_import
from cwplang.importing.spelling import comment
from cwplang.importing.xmlbif import read_xmlbif


def model_from(source: Source, within: Decimal = decimals.ZERO) -> str:
    """Each probability p is widened by the share `within` of the smaller of p and 1 - p. A bad file raises `Problem`."""
    with localcontext(decimals.EXACT):
        heading = [comment(f"Imported from {PurePath(source.name).name}.")]
        if within:
            share = decimals.written(within * 100)
            heading.append(comment(f"Each probability p is widened by {share}% of the smaller of p and 1 - p."))
        lines, size = [], 0
        for part in heading, _statements(source, within):
            for line in part:
                lines.append(line)
                size += len(line.encode()) + 1
                if size > limits.MODEL_BYTES:
                    raise _too_large(source)
    return "\n".join(lines) + "\n"


def _statements(source: Source, within: Decimal) -> Iterable[str]:
    """A file is taken for what it holds, whatever its extension."""
    if not source.text.lstrip().startswith("<"):
        return network_lines(read_bif(source), within)
    root = read_xml(source)
    if root.tag.upper() == "BIF":
        return network_lines(read_xmlbif(root), within)
    if root.tag == "opsa-mef":
        return fault_tree_lines(read_open_psa(root), within)
    advice = "export it as BIF, as XMLBIF, which starts with <BIF>, or as Open-PSA, which starts with <opsa-mef>"
    raise bad_import(root.span, f"a file that starts with {root.shown} can't be imported", advice)


def _too_large(source: Source) -> Problem:
    message = f"the model from {source.name} would be past the limit of {limits.MODEL_BYTES >> 20} MB for a model file"
    return Problem(Code.LIMIT, None, message, "keep only the part that your question needs, or shorten the names")
