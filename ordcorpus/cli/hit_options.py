"""The options that say which hits a command works on."""

from collections.abc import Collection

import click

from ordcorpus.api.hit_options import QUERIES, VALUES, option_name


def hit_options(taken: Collection[str] = ()) -> list[click.Option]:
    """`taken` has the names of the command's own options, such as a seed that it shares."""
    options = [
        *(
            click.Option([flag, option_name(flag)], multiple=True, metavar="QUERY", help=text)
            for flag, text in QUERIES.items()
        ),
        *(
            click.Option([flag], type=kind, metavar=shown, help=text)
            for flag, (kind, shown, text) in VALUES.items()
        ),
    ]
    return [option for option in options if option.name not in taken]
