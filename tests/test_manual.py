"""What the built manual adds to the Markdown pages: labels on blocks, addresses for errors, and copy buttons."""

import re
import shutil

import pytest
from sphinx.cmd.build import build_main
from support import ROOT

from cwplang.diagnostics import Code

PAGE = """\
# Page

<!-- file: a.csv -->
```text
x,y
```

```cwp
variable a
```

<!-- continues; tables -->
```cwp
P(a) = 1
```

<!-- file: b.cwp -->
```cwp
variable b
```

<!-- continues -->
```cwp
P(b) = 1
```
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    (folder / "index.md").write_text(PAGE)
    shutil.copy(ROOT / "docs" / "errors.md", folder)
    assert build_main(["-Q", "-c", str(ROOT / "docs"), str(folder), str(folder / "html")]) == 0
    return {path.stem: path.read_text(encoding="utf-8") for path in (folder / "html").glob("*.html")}


def test_a_block_says_what_file_it_is_and_what_it_continues(built):
    labels = re.findall(r'class="caption-text">(.*?)<', built["index"])
    assert labels == ["a.csv", "Continues the model above", "b.cwp", "b.cwp, continued"]
    assert re.findall(r'class="linenos">(\d)', built["index"]) == ["1", "2", "1", "2"]
    assert "copybutton.js" in built["index"]


def test_each_code_has_an_address(built):
    assert sorted(re.findall(r'<tr [^>]*id="([-a-z]+)"', built["errors"])) == sorted(code.value for code in Code)
