"""`baremo convert`."""

from pathlib import Path

import click

from ..converting import Format, convert_mentions, depends_on_role
from ..inputs import load_texts
from ..model.findings import Refused
from ..reading.whole import read_whole
from .options import EXISTING_PATH, ListsCommand, folders_option
from .output import echo_findings, exit_refused, printable, write_files


@click.command(cls=ListsCommand)
@click.argument("source", type=EXISTING_PATH)
@click.option(
    "--to",
    "target",
    required=True,
    type=click.Choice([each.value for each in Format], case_sensitive=False),
    help="The format to write.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    help="A new file, or for Brat a new or empty folder.",
)
@folders_option("--texts", "The texts, if they are neither in nor beside SOURCE.", required=False)
@click.option(
    "--as",
    "role",
    type=click.Choice(["gold", "run"]),
    help="What SOURCE is. Needed where a mention has several codes, to or from PubTator.",
)
@click.option("--label", metavar="LABEL", help="The label of a table that has no such column.")
def convert(
    source: str, target: str, out: Path, texts: tuple[str, ...], role: str | None, label: str | None
) -> None:
    """Convert between Brat, PubTator and mention tables.

    Warns of whatever the new format can't hold.
    Exits with 0 when written, 1 when refused and 2 on wrong usage.
    """
    wanted = Format(target)
    if out.exists() and not (wanted == Format.BRAT and out.is_dir() and not any(out.iterdir())):
        raise click.UsageError(
            f"{printable(str(out))} exists, and nothing is overwritten. Give --out a new name."
        )
    try:
        whole = read_whole(Path(source), load_texts(texts), label)
    except Refused as refusal:
        exit_refused(refusal)
    if role is None and depends_on_role(whole, wanted):
        raise click.UsageError(
            "Some mentions have several codes. Of the ids on a PubTator line, a gold accepts any and a run "
            "means the first, so say which this is: --as gold or --as run."
        )
    files, losses = convert_mentions(whole, wanted, gold=role != "run")
    write_files({out / name: text for name, text in files.items()})
    echo_findings("warning", [*whole.warnings, *losses])
    mentions = sum(map(len, whole.mentions.values()))
    click.echo(f"Documents: {len(whole.mentions):,}. Mentions: {mentions:,}. Wrote {printable(str(out))}")
