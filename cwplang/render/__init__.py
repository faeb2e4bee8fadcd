"""Results and diagnostics as text and JSON."""
