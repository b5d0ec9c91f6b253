"""Removal of what is never text."""

from crawlrank.page.tree import Tree, ancestors, is_removed


def strip_code(tree: Tree) -> None:
    """Remove scripts, styles, drawings, controls and the stand-ins for media."""
    for node in tree.scripts:
        node.decompose()
    for node in tree.metadata:
        if node.tag == "title":
            node.decompose()
    for node in tree.widgets:
        if node.tag == "math":
            node.strip_tags(["annotation", "annotation-xml"])
        elif node.tag != "button" or not any(outer.tag in ("h2", "h3", "h4", "dt") for outer in ancestors(node, 1)):
            if not is_removed(node) and node.tag not in ("rp", "rt"):
                node.insert_before(" ")
            node.decompose()
    for node in tree.frames:
        if node.first_child is not None:
            node.first_child.decompose()
    # The "[edit]" that MediaWiki puts in each heading.
    if b"editsection" in tree.source:
        tree.body.strip_tags(["span[class*=editsection]"])
