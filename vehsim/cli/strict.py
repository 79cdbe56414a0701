"""Commands that drop nothing of what was typed."""

from typing import Any

from typer.core import TyperCommand

from ..errors import InputError


class StrictCommand(TyperCommand):
    """Refuses an option that takes one value and is given twice. By default the last would win."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(args=list(args))[2]
        for option in given:
            repeatable = option.multiple or getattr(option, "is_flag", False)
            if given.count(option) > 1 and not repeatable:
                raise InputError(f"{option.opts[0]} is given twice. Keep one.")
        return super().parse_args(ctx, args)
