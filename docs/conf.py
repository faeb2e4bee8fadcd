"""Sphinx settings. The built site loads nothing from the network."""

from docutils import nodes

from cwplang import __version__

project = "cwplang"
release = __version__
extensions = ["myst_parser"]
exclude_patterns = ["_build"]
myst_enable_extensions = ["deflist"]
myst_heading_anchors = 3
highlight_language = "text"
smartquotes = False

html_theme = "furo"
html_title = f"cwplang {release}"
html_show_copyright = False
html_static_path = ["_static"]
html_css_files = ["manual.css"]
pygments_style = "tango"
pygments_dark_style = "monokai"


def number_models(app, doctree):
    """Answers cite line numbers, so models show them. tests/test_docs.py describes the comments that mark a block."""
    next_line = 1
    for block in doctree.findall(nodes.literal_block):
        above = block.previous_sibling()
        marks = above.astext() if isinstance(above, nodes.raw) else ""
        if block.get("language") == "cwp":
            first = next_line if "continues" in marks else 1
            block["linenos"] = True
            block["highlight_args"] = {"linenostart": first}
            next_line = first + len(block.astext().splitlines())


def setup(app):
    app.connect("doctree-read", number_models)
