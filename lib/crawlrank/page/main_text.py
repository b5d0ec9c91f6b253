"""The main text of a page."""

from crawlrank.page.render import Text, render
from crawlrank.page.tree import Tree


def main_text(tree: Tree) -> tuple[Text, set[int]]:
    navigation: set[int] = set()
    for node in tree.widgets:
        node.decompose()
    for node in tree.regions:
        if node.tag in ("nav", "footer", "aside"):
            navigation.update(link.mem_id for link in node.css("a"))
            node.decompose()
    return render(tree, tree.body or tree.root), navigation
