"""What holds for the arguments of every verb."""

from typing import Any

from typer.core import TyperCommand

from crawlrank.errors import CrawlrankError


class Verb(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second `--corpus` where one is taken: the parser would keep the last, and say nothing."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        if sum("--corpus" in option.opts and not option.multiple for option in given) > 1:
            raise CrawlrankError(f"`crawlrank {self.name}` takes one corpus: give --corpus once.")
        return super().parse_args(ctx, args)
