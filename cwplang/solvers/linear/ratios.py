"""The range of one term over another with the same condition. With the denominator held at 1, the ratio is linear."""

from flint import fmpq

from cwplang.diagnostics import Code, Problem
from cwplang.engine.credal import CredalSet
from cwplang.engine.groups import Engine
from cwplang.lp.constraints import Row, Sense
from cwplang.model.beliefs import Beliefs
from cwplang.model.bound import Term
from cwplang.model.rational import ONE
from cwplang.solvers.interface import Range


def ratio_range(engine: Engine, beliefs: Beliefs, above: Term, below: Term, level: fmpq | None) -> Range:
    grounds = engine.at(level, beliefs, above.variables | below.variables)
    cone = engine.cone(grounds.beliefs.with_every_bet, [above, below])
    credal = CredalSet(cone, above.given, level)
    found = Range(None, credal.level, credal.least_level, contradictions=grounds.contradictions)
    if credal.is_empty:
        return found
    least, greatest = credal.range(below, exactly=True)
    sign = ONE if greatest > 0 else -ONE
    numerator, denominator = (cone.expect(each.quantity, above.given, plainly=True) * sign for each in (above, below))
    within_level = Row(cone.mass(above.given) * credal.level - cone.loss)
    # Where the denominator is 0, a numerator that isn't would make the ratio endless nearby.
    at_zero = None if least * greatest else cone.program([cone.given(above.given), within_level, Row(-denominator)])
    is_endless = at_zero and any(at_zero.minimum(each, exactly=True).value for each in (numerator, -numerator))
    if least < 0 < greatest or least == greatest == 0 or is_endless:
        message = f"the denominator of {above.wording.text()} can be 0, so the ratio has no bounds"
        raise Problem(Code.UNDEFINED_VALUE, None, message, "bound its two terms separately, or judge the denominator")
    program = cone.program([Row(denominator, Sense.EQUAL, ONE), within_level])
    low, high = (program.minimum(each, exactly=True).value for each in (numerator, -numerator))
    return found._replace(ends=(low, -high))
