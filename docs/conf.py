"""Sphinx settings. The built site loads nothing from the network."""

from docutils import nodes

from cwplang import __version__

project = "cwplang"
release = __version__
extensions = ["myst_parser", "sphinx_copybutton"]
exclude_patterns = ["_build"]
myst_enable_extensions = ["deflist"]
myst_heading_anchors = 3
highlight_language = "text"
smartquotes = False
# What a reader would type can be copied, without line numbers, prompts or output. Text is output, unless it is a file.
copybutton_selector = "div:not(.highlight-text) > .highlight > pre, .literal-block-wrapper pre"
copybutton_prompt_text = r"\$ |(?:cwp(?::\d+)?|\.\.\.)> "
copybutton_prompt_is_regexp = True

html_theme = "furo"
html_title = f"cwplang {release}"
html_show_copyright = False
html_static_path = ["_static"]
html_css_files = ["manual.css"]
pygments_style = "tango"
pygments_dark_style = "monokai"


def marks_of(block):
    """Those in the comment above a block, which tests/test_docs.py describes."""
    above = block.previous_sibling()
    comment = above.astext().strip() if isinstance(above, nodes.raw) else ""
    return dict(mark.partition(": ")[::2] for mark in comment.removeprefix("<!-- ").removesuffix(" -->").split("; "))


def label_blocks(app, doctree):
    """Answers cite line numbers, so models show them. A block says what file it is, and if it continues another."""
    model, next_line = None, 1
    for block in list(doctree.findall(nodes.literal_block)):
        marks = marks_of(block)
        label = marks.get("file")
        if block.get("language") == "cwp":
            if "continues" in marks:
                model = label or model
                label = f"{model}, continued" if model else "Continues the model above"
            else:
                model, next_line = label, 1
            block["linenos"] = True
            block["highlight_args"] = {"linenostart": next_line}
            next_line += len(block.astext().splitlines())
        if label:
            wrapper = nodes.container(literal_block=True, classes=["literal-block-wrapper"])
            block.parent.replace(block, wrapper)
            wrapper += [nodes.caption(text=label), block]
            doctree.set_id(wrapper)


def anchor_codes(app, doctree):
    """Each error's row has its code for an address, as in errors.html#unknown-name."""
    for body in doctree.findall(nodes.tbody) if app.env.docname == "errors" else ():
        for row in body.children:
            code = row.next_node(nodes.literal)
            row["ids"].append(code.astext())
            link = nodes.reference(refid=code.astext())
            code.parent.replace(code, link)
            link += code


def setup(app):
    app.connect("doctree-read", label_blocks)
    app.connect("doctree-read", anchor_codes)
