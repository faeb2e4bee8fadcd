"""Results and diagnostics as text, JSON, figures and HTML."""

FIGURE_FORMATS = ("svg", "png", "pdf")
