"""Draws the manual's figures from Nau's example, as it stands at its first ranking, and one band: `python draw.py [FOLDER]`."""

import sys
from pathlib import Path

from cwplang.diagnostics import Source
from cwplang.render.figures import encode, figures
from cwplang.session import Session

HERE = Path(__file__).parent
IMAGES = {
    "simplex.png": ("rank", "simplex"),
    "mbr.png": ("mbr P(theta1)", "curve"),
    "choose.png": ("choose", "intervals"),
}

model = (HERE.parents[1] / "examples" / "nau.cwp").read_text(encoding="utf-8").partition("\nrank\n")[0]
folder = Path(sys.argv[1]) if sys.argv[1:] else HERE
for name, (query, kind) in IMAGES.items():
    (result,) = Session().run(Source("nau.cwp", f"{model}\n{query}")).results
    (folder / name).write_bytes(encode(figures(result)[kind], "png"))

reserves = "continuous reserves in [1, 1000] log; quantiles reserves [10%: 8, 50%: 38, 90%: 248]; bounds"
(result,) = Session().run(Source("reserves.cwp", reserves)).results
(folder / "band.png").write_bytes(encode(figures(result)["distribution"], "png"))
