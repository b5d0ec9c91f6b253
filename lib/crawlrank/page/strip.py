"""Removal of what is never text."""

from selectolax.lexbor import LexborNode

from crawlrank.page.tree import Tree, is_removed


def strip_code(tree: Tree) -> None:
    """Remove scripts, styles, drawings, controls and the stand-ins for media."""
    titles = (node for node in tree.metadata if node.tag == "title")
    stand_ins = filter(None, (node.first_child for node in tree.frames))
    for node in (*tree.scripts, *titles, *stand_ins):
        node.decompose()
    for node in tree.widgets:
        if not is_removed(node) and not _is_heading_text(node):
            if node.tag not in ("rp", "rt"):
                node.insert_before(" ")
            node.decompose()
    # A formula's second copy in TeX, and the "[edit]" that MediaWiki puts in each heading.
    if tree.formulas:
        tree.body.strip_tags(["annotation,annotation-xml"])
    if b"editsection" in tree.source:
        tree.body.strip_tags(["span[class*=editsection]"])


def _is_heading_text(widget: LexborNode) -> bool:
    """The headings of parts that fold, such as the questions of a FAQ, are written as buttons."""
    parent = widget.parent
    return widget.tag == "button" and parent is not None and parent.tag in ("h2", "h3", "h4", "h5", "dt")
