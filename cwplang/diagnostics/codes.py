"""The stable code of every error and warning. The manual explains each one."""

from enum import StrEnum


class Code(StrEnum):
    # Files and text
    UNREADABLE_FILE = "unreadable-file"
    EMPTY_MODEL = "empty-model"
    SYNTAX = "syntax"
    UNCLOSED = "unclosed"
    LIMIT = "limit"
    INCLUDE_CYCLE = "include-cycle"
    BAD_TABLE = "bad-table"
    BAD_IMPORT = "bad-import"

    # Names and values
    UNKNOWN_NAME = "unknown-name"
    AMBIGUOUS_NAME = "ambiguous-name"
    DECLARED_TWICE = "declared-twice"
    WRONG_KIND = "wrong-kind"
    WRONG_ARGUMENTS = "wrong-arguments"
    LIST_LENGTH = "list-length"
    CASE_COVERAGE = "case-coverage"
    UNDEFINED_VALUE = "undefined-value"
    OUT_OF_RANGE = "out-of-range"
    MISPLACED = "misplaced"
    BAD_OVERRIDE = "bad-override"

    # Judgments
    NOT_A_JUDGMENT = "not-a-judgment"
    PROBABILITY_RANGE = "probability-range"
    CONFIDENCE_RANGE = "confidence-range"
    REVERSED_INTERVAL = "reversed-interval"
    NOT_LINEAR = "not-linear"
    NEGATIVE_DENOMINATOR = "negative-denominator"
    IMPOSSIBLE_CONDITION = "impossible-condition"
    UNSATISFIABLE_BOUND = "unsatisfiable-bound"
    ASSUMPTIONS_CLASH = "assumptions-clash"
    DECISION_AS_CONDITION = "decision-as-condition"

    # Learning, utility and weighting
    BAD_PRIOR = "bad-prior"
    FALLING_UTILITY = "falling-utility"
    OUTSIDE_UTILITY = "outside-utility"
    UTILITY_NOT_UNIQUE = "utility-not-unique"
    BAD_WEIGHTING = "bad-weighting"

    # Queries
    NOTHING_TO_ANSWER = "nothing-to-answer"
    UNVERIFIED = "unverified"

    # Warnings
    EMPTY_STRICT_BOUND = "empty-strict-bound"
    UNCOUNTED_CASES = "uncounted-cases"
    COMMA_FOR_AND = "comma-for-and"
    NO_JUDGMENTS = "no-judgments"
    NO_EFFECT = "no-effect"
    FALLING_QUANTILES = "falling-quantiles"

    # Notes
    MANY_INDEPENDENT = "many-independent"
    OPEN_CUT = "open-cut"
    REVISED_UTILITY = "revised-utility"
    WEIGHTING_FIT = "weighting-fit"
