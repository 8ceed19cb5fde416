"""`python -m ordcorpus.manual FOLDER`, which `make docs` and the service run."""

from pathlib import Path

import click

from ordcorpus.manual.site import ManualError, build_site
from ordcorpus.util.bundled import bundled_folder


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--strict", is_flag=True, help="Fail on a broken link or a page that is left out.")
def main(folder: Path, strict: bool) -> None:
    """Build the manual's site in FOLDER."""
    try:
        build_site(bundled_folder("docs"), folder, strict=strict)
    except ManualError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
