"""What a format decides. Code that depends on the format asks this object, and never names one."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ..model.annotations import Annotations, Content, Mention
from ..model.limits import Limits
from ..sources.finding_collector import Place
from ..sources.lines import read_lines
from ..sources.source import SourceFile
from ..sources.table import Table, open_table

if TYPE_CHECKING:
    from .parsed import Parsed

TABLE_SUFFIXES = (".tsv", ".csv", ".tab")


@dataclass
class Sample:
    """A file that formats are asked to recognise. It is read only as far as they look."""

    file: SourceFile
    limits: Limits
    is_expected: bool = False
    """It was given as the run or gold, so a weak likeness will do."""
    is_among_texts: bool = False

    @cached_property
    def head(self) -> bytes:
        return b"".join(islice(self.file.chunks(), 1))

    @property
    def top(self) -> SourceFile:
        return self.file if self.is_expected else self.file.held(self.head)

    @cached_property
    def table(self) -> Table:
        return open_table(read_lines(self.top, self.limits), self.file.path)


class Loss(NamedTuple):
    """What a format can't hold. `{count}` and `{cases}` are filled into its message."""

    kind: str
    noun: str
    message: str
    cases: list[str]


class Format:
    key: str
    """Stored with an organizer's files, and part of a download's address."""
    title: str
    description: str
    """What to send, as a noun phrase."""
    file_noun: str
    content = Content.MENTIONS
    suffixes: tuple[str, ...] = ()
    """A file whose name ends so is in this format, whatever it holds."""
    extension = ".tsv"
    """Of the files that it writes."""
    option = ""
    """What `baremo convert --to` calls it, if it is offered there."""

    is_folder = False
    """Whether each document always has a file of its own."""
    holds_texts = False
    lists_ids = False
    """Whether it writes a mention's ids as a list, of which a gold accepts any and a run means the first."""
    text_form = "DOCUMENT.txt"
    how_to_list_document = ""
    """How a document without annotations is written, where each has its file."""

    def recognises(self, sample: Sample) -> bool:
        """Whether a file without one of the `suffixes` is in this format."""
        return False

    def is_one_document(self, sample: Sample) -> bool:
        """Whether the file belongs with the others of its folder."""
        return self.is_folder

    def read(self, files: Sequence[SourceFile], parsed: "Parsed") -> None:
        """Add the files' annotations to `parsed`, and note each line that can't be read."""
        raise NotImplementedError

    def read_texts(self, file: SourceFile, limits: Limits) -> Iterable[tuple[str, str, Place]]:
        """If it `holds_texts`, give each with its document's name and its place. A name may come again."""
        return ()

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        """Give the files by name, "" being the only one. A folder has the texts beside the annotations."""
        raise NotImplementedError

    def losses(self, annotations: Annotations, texts: Mapping[str, str]) -> Iterable[Loss]:
        """List what `write` would drop or change."""
        return ()


def cases_where(annotations: Annotations, is_case: Callable[[Mention], object]) -> list[str]:
    return [
        f"{name} at {m.span[0][0]}" for name, rows in annotations.mentions.items() for m in rows if is_case(m)
    ]


def traceless_documents(annotations: Annotations, written: Container[str] = ()) -> Loss:
    message = "Without a mention or a text line a document has no trace, which leaves out {count}: {cases}."
    names = [name for name, rows in annotations.mentions.items() if not rows and name not in written]
    return Loss("empty-document", "document", message, names)
