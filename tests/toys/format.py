"""A toy format: `DOCUMENT > LABEL START END` on each line."""

import re

from evaluation.formats.base import Format
from evaluation.formats.parsed import UNREADABLE
from evaluation.model.annotations import Mention
from evaluation.sources.finding_collector import Place

LINE = re.compile(r"(\S+) > (\S+) ([0-9]+) ([0-9]+)").fullmatch


class Arrows(Format):
    key = "arrows"
    title = "Arrows"
    description = "a file of arrows"
    file_noun = "file of arrows"
    extension = ".arrows"
    suffixes = (extension,)

    def read(self, files, parsed):
        (file,) = files
        for number, line in enumerate(parsed.lines(file), start=1):
            place = Place(file.path, number)
            if not (match := LINE(line)):
                parsed.findings.note(UNREADABLE, place, "the line has no arrow")
                continue
            parsed.count_mentions(1, file.path)
            document = parsed.document(match[1], file.path, number)
            if document and (span := parsed.span([(int(match[3]), int(match[4]))], place, "")):
                document.mentions.append(Mention(match[2], span))
                document.lines.append(number)

    def write(self, annotations, texts, *, gold):
        rows = (
            (name, each.label, *each.span[0]) for name, rows in annotations.mentions.items() for each in rows
        )
        return {"": "".join("{} > {} {} {}\n".format(*row) for row in rows)}
