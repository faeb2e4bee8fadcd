"""How the benchmarks start `cwp`."""

import sys

CWP = [sys.executable, "-P", "-m", "cwplang"]
"""Without `-P`, a checkout in the working folder would be timed in place of the installed, compiled package."""
