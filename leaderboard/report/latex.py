"""Tables as LaTeX, and the document that holds a whole report."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from .figures import Figure
from .latex_layout import EMS, PADDING, Panel, panels_of
from .latex_text import STAND_IN, as_latex, breakable, width_of
from .table import Cell, Table

LONGEST_FLOAT = 40
"""In lines. A longer table breaks across pages; a float also works in a paper of two columns."""

PACKAGES = r"\usepackage[T1]{fontenc} \usepackage{array,booktabs,graphicx,longtable}"
_MARKS = {1: r"\textbf{%s}", 2: r"\underline{%s}", None: "%s"}
_PREAMBLE = r"""\documentclass[a4paper]{article}
%s
\usepackage{lmodern,float}
\usepackage[margin=2.5cm]{geometry}
\usepackage[font=small,labelfont=bf,skip=6pt]{caption}
%% To print Chinese, emoji and the like, use XeLaTeX with a font that has them, and put #2 in the last braces.
%s
\floatplacement{table}{H}
\floatplacement{figure}{H}
\setlength{\LTcapwidth}{\linewidth}
\setlength{\parindent}{0pt}
\raggedbottom
\sloppy"""


def to_latex(table: Table) -> str:
    lines = [f"% The preamble needs: {PACKAGES}", STAND_IN]
    panels = panels_of(table)
    for number, panel in enumerate(panels, start=1):
        part = f" (part {number} of {len(panels)})" if len(panels) > 1 else ""
        label = f"tab:{table.name}" + (f":{number}" if number > 1 else "")
        caption = rf"\caption{{{_prose(table.title + part)}}}\label{{{label}}}"
        note = _prose(table.note) if number == len(panels) else ""
        lines += [r"\addtocounter{table}{-1}"] if number > 1 else []
        lines += (_long if panel.height > LONGEST_FLOAT else _floating)(table, panel, caption, note)
    return "\n".join(lines) + "\n"


def main_document(
    title: str,
    subtitle: str,
    sections: Sequence[tuple[str, Sequence[Table | Figure]]],
    remarks: Sequence[str],
) -> str:
    """It reads tables/NAME.tex and figures/NAME.pdf."""
    lines = [
        _PREAMBLE % (PACKAGES, STAND_IN),
        rf"\title{{{_prose(title)}\\[1ex]\large {_prose(subtitle)}}}\author{{}}\date{{}}",
        r"\begin{document}",
        r"\maketitle",
        *(rf"{_prose(remark)}\par" for remark in remarks),
    ]
    for heading, items in sections:
        # A table that doesn't float can't pull its heading along to the next page.
        lines += [
            "",
            r"\ifdim\dimexpr\pagegoal-\pagetotal<0.35\textheight\newpage\fi",
            rf"\section*{{{heading}}}",
        ]
        for item in items:
            lines += [rf"\input{{tables/{item.name}}}"] if isinstance(item, Table) else _figure(item)
    return "\n".join([*lines, r"\end{document}", ""])


def _figure(figure: Figure) -> list[str]:
    return [
        r"\begin{figure}\centering",
        rf"\includegraphics[width=\linewidth,height=0.85\textheight,keepaspectratio]{{figures/{figure.name}.pdf}}",
        rf"\caption{{{_prose(f'{figure.title}. {figure.note}')}}}\label{{fig:{figure.name}}}",
        r"\end{figure}",
    ]


def _floating(table: Table, panel: Panel, caption: str, note: str) -> list[str]:
    return [
        r"\begin{table}\centering",
        caption,
        _settings(panel),
        r"% It shrinks only if the line is narrower than the table.",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{_columns(table, panel)}}}",
        *_head(table, panel),
        *_body(table, panel),
        r"\bottomrule",
        r"\end{tabular}}",
        *_note(note),
        r"\end{table}",
    ]


def _long(table: Table, panel: Panel, caption: str, note: str) -> list[str]:
    head = list(_head(table, panel))
    return [
        r"\begingroup" + _settings(panel) + r"\setlength{\LTpost}{0pt}",
        rf"\begin{{longtable}}{{{_columns(table, panel)}}}",
        caption + r"\\",
        *head,
        r"\endfirsthead",
        r"\caption[]{(continued)}\\",
        *head,
        r"\endhead",
        r"\bottomrule",
        r"\endfoot",
        *_body(table, panel),
        r"\end{longtable}",
        *_note(note),
        r"\endgroup\bigskip",
    ]


def _settings(panel: Panel) -> str:
    return rf"\{panel.size}\setlength{{\tabcolsep}}{{{PADDING}pt}}\renewcommand{{\arraystretch}}{{1.12}}"


def _note(note: str) -> list[str]:
    return [rf"\par\medskip\noindent\parbox{{\linewidth}}{{\footnotesize {note}}}\par"] if note else []


def _columns(table: Table, panel: Panel) -> str:
    def column(j: int) -> str:
        if j in panel.wrapped:
            return _paragraph("l", "p", panel.widths[j], panel)
        return "l" if table.printed_columns[j].is_text else "r"

    return "@{}" + "".join(map(column, panel.widths)) + "@{}"


def _paragraph(side: str, anchor: str, width: float, panel: Panel) -> str:
    alignment = {"l": "raggedright", "c": "centering", "r": "raggedleft"}[side]
    return rf">{{\{alignment}\arraybackslash}}{anchor}{{{width * EMS[panel.size]:.0f}pt}}"


def _head(table: Table, panel: Panel) -> Iterator[str]:
    columns, numbers = table.printed_columns, list(panel.widths)

    def heading(text: str, over: Sequence[int], side: str) -> str:
        width = sum(panel.widths[j] for j in over) + (len(over) - 1) * 2 * PADDING / EMS[panel.size]
        fits = width_of(text) <= width
        if fits and side != "c":
            return as_latex(text)
        edges = ["@{}" if over[end] == numbers[end] else "" for end in (0, -1)]
        column = side if fits else _paragraph(side, "b", width, panel)
        return rf"\multicolumn{{{len(over)}}}{{{column.join(edges)}}}{{{breakable(text, width)}}}"

    yield r"\toprule"
    groups = [(name, list(run)) for name, run in groupby(numbers, key=lambda j: columns[j].group)]
    if any(name for name, _ in groups):
        yield " & ".join(heading(name, run, "c") for name, run in groups) + r" \\"
        places = [(numbers.index(run[0]) + 1, numbers.index(run[-1]) + 1) for name, run in groups if name]
        yield "".join(
            rf"\cmidrule({'l' if last == len(numbers) else 'lr'}){{{first}-{last}}}" for first, last in places
        )
    yield (
        " & ".join(heading(columns[j].on_paper, [j], "l" if columns[j].is_text else "r") for j in numbers)
        + r" \\"
    )
    yield r"\midrule"


def _body(table: Table, panel: Panel) -> Iterator[str]:
    def written(cell: Cell, j: int) -> str:
        text = breakable(cell.text, panel.widths[j]) if j in panel.wrapped else as_latex(cell.text)
        return _MARKS[cell.place] % text

    for cells, starts_block in table.lines:
        if starts_block:
            yield r"\addlinespace"
        yield " & ".join(written(cells[j], j) for j in panel.widths) + r" \\"


def _prose(text: str) -> str:
    return breakable(text, 20)
