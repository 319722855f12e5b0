"""Translate a workbook's cells, sheet names, comments and charts."""

from collections.abc import Iterator, Mapping

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.ooxml.markup import integer
from doclane.converters.common.ooxml.package import Package, nested_too_deeply
from doclane.converters.xlsx.notes import relationship_id
from doclane.converters.xlsx.strings import rich_text, unescaped
from doclane.errors import DoclaneError
from doclane.operations.translate.office import drawing
from doclane.operations.translate.office.charts import chart_names
from doclane.operations.translate.office.parts import (
    Source,
    TextPart,
    member_names,
    place_of,
    shown_roots,
)
from doclane.operations.translate.office.pictures import alternative_texts
from doclane.operations.translate.office.sheets import strings
from doclane.operations.translate.office.sheets.areas import Place
from doclane.operations.translate.office.sheets.bonds import Bonds
from doclane.operations.translate.office.sheets.controls import Controls
from doclane.operations.translate.office.sheets.formulas import Formulas, cells_of
from doclane.operations.translate.office.sheets.names import sheet_names
from doclane.operations.translate.office.sheets.references import Renaming, repeated_texts
from doclane.operations.translate.office.sheets.room import SheetRoom, cell_looks
from doclane.operations.translate.office.sheets.wording import Wording
from doclane.operations.translate.office.stretches import sibling_tag
from doclane.operations.translate.office.translating import Translating
from doclane.operations.translate.office.widths import ems

_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


class Workbook:
    """If it holds the data of a slide's or a document's `chart`, its sheets keep their names."""

    def __init__(self, source: Source, chart: TextPart | None = None) -> None:
        self._source, self._chart = source, chart
        self._parts = [
            TextPart(
                name,
                root,
                [*drawing.paragraphs(root), *alternative_texts(root), *strings.side_texts(root)],
            )
            for name, root in shown_roots(source, only_with_text=False)
        ]
        self._sheets: dict[str, Node] = {}  # by name, in lower case
        self._tables: list[tuple[str, Node]] = []
        with Package(source) as package:
            self._read_structure(package)
            drawings = (name for name in member_names(source) if name.lower().endswith(".vml"))
            self._controls = {name: Controls(package.read(name)) for name in drawings}
        self._items = [
            (item, unescaped(rich_text(item)), part)
            for part in self._parts
            for item in part.root.iter("{*}si", "{*}is")
        ]
        self._cells = {name: list(cells_of(name, root)) for name, root in self._sheets.items()}
        self._chart_names = [
            (node, part)
            for part in [*self._parts, *filter(None, [chart])]
            for node in chart_names(part.root)
        ]

    def _read_structure(self, package: Package) -> None:
        parts = {part.name.replace("\\", "/").lstrip("/").lower(): part for part in self._parts}
        if (main := package.main_part()).lower() not in parts:
            raise DoclaneError("corrupt_file", "The workbook has no list of sheets. Save it again.")
        self._book, links = parts[main.lower()], package.relationships(main)
        self._has_macros = any(link.kind == "vbaProject" for link in links.values())
        self._names = [node.get("name", "") for node in self._book.root.iter("{*}sheet")]
        for node in self._book.root.iter("{*}sheet"):
            link, name = links.get(relationship_id(node)), node.get("name", "").lower()
            if link and link.target.lower() in parts:
                self._sheets[name] = parts[link.target.lower()].root
                tables = (
                    r for r in package.relationships(link.target).values() if r.kind == "table"
                )
                found = (parts.get(table.target.lower()) for table in tables)
                self._tables += [(name, part.root) for part in found if part]

    def texts(self) -> Iterator[str]:
        yield from (text for _, text, _ in self._items)
        yield from (paragraph.text for part in self._parts for paragraph in part.paragraphs)

    def translate(self, job: Translating) -> dict[str, bytes]:
        """Gives the members that change."""
        formulas = self._formulas()
        before = self._typed()
        bonds = self._bonds(formulas, before)
        wording = self._translate_strings(formulas, bonds, job)
        names, kept = [] if self._chart else self._names, self._kept_sheets(formulas, bonds)
        sheets = sheet_names(names, kept, formulas.span_ends, job, self._book.name)
        columns = {name.lower(): wording(name) for name in self._columns() if wording(name) != name}
        renaming = Renaming(wording, sheets, columns)
        for node, _ in self._chart_names:
            node.text = wording(node.text or "")
        if self._store_results(formulas, bonds, wording):
            self._ask_for_calculation()
        if not self._chart:
            self._make_room(before, job)
        if self._has_macros and self._typed() != before:
            message = "The macros are as they were. One that looks for a cell's text may miss it."
            job.report.warn("macros_unchanged", message)
        changed: dict[str, bytes] = {}
        for part in self._parts:
            renaming.apply(part.root)
            changed |= part.if_changed()
        for name, controls in self._controls.items():
            job.translate((paragraph, place_of(name, None)) for paragraph in controls.paragraphs)
            for paragraph in (each for each in controls.paragraphs if each.changed):
                paragraph.write(paragraph.pieces, job.translation.target)
            changed[name] = renaming.in_raw_part(controls.written())
        with Package(self._source) as package:
            for name in member_names(self._source):
                if name.lower().endswith(".rels"):
                    changed[name] = renaming.in_raw_part(package.read(name))
        return changed

    def _make_room(self, before: Mapping[Place, str], job: Translating) -> None:
        after, looks = self._typed(), cell_looks(part.root for part in self._parts)
        places = {part.root: part.place for part in self._parts}
        for name, root in self._sheets.items():
            grown = [
                (place, cell, after[place])
                for place, cell in self._cells[name]
                if place in after and ems(after[place]) > ems(before.get(place, ""))
            ]
            for address, text in SheetRoom(root, looks).fit(grown) if grown else ():
                job.report.find("text_clipped", text, **places[root], cell=address)

    def _formulas(self) -> Formulas:
        formulas = Formulas(self._book.root, list(self._sheets))
        for sheet, root in self._tables:
            formulas.add_table(sheet, root)
        try:
            formulas.read_names()
            for sheet, root in self._tables:
                formulas.read_table(sheet, root)
            for sheet, root in self._sheets.items():
                formulas.read_cells(self._cells[sheet])
                formulas.read_rules(sheet, root)
        except RecursionError:
            raise nested_too_deeply() from None
        return formulas

    def _bonds(self, formulas: Formulas, typed: dict[Place, str]) -> Bonds:
        bonds = Bonds(formulas, typed)
        addresses = "\n".join(text for text in bonds.fixed.texts if "[" in text)
        for part in self._parts:
            bonds.compared.texts.update(text.lower() for _, _, text in repeated_texts(part.root))
            # A pivot table's own formulas name its fields and items.
            own = "\n".join(n.get("formula", "") for n in part.root.iterfind(".//*[@formula]"))
            bonds.fixed.texts.update(
                text.lower()
                for _, _, text in repeated_texts(part.root)
                if text in own or f"[{text.lower()}]" in addresses
            )
        return bonds

    def _typed(self) -> dict[Place, str]:
        shared = [unescaped(rich_text(i)) for i, _, _ in self._items if local_name(i) == "si"]
        typed = {}
        for place, cell in (cell for cells in self._cells.values() for cell in cells):
            if cell.get("t") == "s" and 0 <= (at := integer(cell.findtext("{*}v"), -1)) < len(
                shared
            ):
                typed[place] = shared[at]
            elif (item := cell.find("{*}is")) is not None:
                typed[place] = unescaped(rich_text(item))
            elif cell.get("t") == "str":
                typed[place] = unescaped(cell.findtext("{*}v") or "")
        return {place: text for place, text in typed.items() if text}

    def _translate_strings(self, formulas: Formulas, bonds: Bonds, job: Translating) -> Wording:
        """A string in several styles keeps them, unless it must equal another."""
        bound = bonds.fixed.texts | bonds.compared.texts
        styled = {
            item: (text, strings.rich_paragraph(item), part)
            for item, text, part in self._items
            if len(item.findall("{*}r")) > 1 and text.lower() not in bound
        }
        texts = {t: self._place(part) for item, t, part in self._items if item not in styled}
        others = self._other_texts(formulas, bonds)
        wording = Wording(texts | {t: others[t] for t in others if t not in texts}, bonds, job)
        wording.settle(formulas.uses.written, formulas.choices)
        for _, paragraph, part in styled.values():
            part.paragraphs.append(paragraph)
        job.translate((p, self._place(part)) for part in self._parts for p in part.paragraphs)
        for item, text, _ in self._items:
            if item not in styled and wording(text) != text:
                strings.set_plain(item, wording(text))
        for text, paragraph, _ in styled.values():
            wording.learn(text, paragraph.text)
        for part in self._parts:
            part.write_paragraphs(job.translation.target)
        return wording

    def _other_texts(self, formulas: Formulas, bonds: Bonds) -> dict[str, Mapping[str, object]]:
        """Those of formulas, tables and charts. A formula's fixed ones are no prose."""
        written = (t for t in formulas.uses.written if t.lower() not in bonds.fixed.texts)
        texts = dict.fromkeys(written, self._place(self._book))
        for part in self._parts:
            texts |= {text: self._place(part) for _, _, text in repeated_texts(part.root)}
        texts |= {text: self._place(self._book) for _, text in self._stored(formulas, typed=True)}
        return texts | {node.text or "": self._place(part) for node, part in self._chart_names}

    def _place(self, part: TextPart) -> Mapping[str, object]:
        return (self._chart or part).place

    def _columns(self) -> list[str]:
        nodes = (node for _, root in self._tables for node in root.iter("{*}tableColumn"))
        return [unescaped(node.get("name", "")) for node in nodes]

    def _kept_sheets(self, formulas: Formulas, bonds: Bonds) -> set[str]:
        """Those that a macro may name, or a formula in a text such as INDIRECT's."""
        addresses = [text for text in bonds.fixed.texts if "!" in text]
        functions = formulas.uses.functions
        if not functions & {"INDIRECT", "HYPERLINK"}:
            addresses = []
        is_computed = any(not any(name in text for name in self._sheets) for text in addresses)
        reads_names = "CELL" in functions and "filename" in bonds.fixed.texts
        if self._has_macros or is_computed or reads_names:
            return set(self._names)
        if "ADDRESS" in functions:
            addresses += bonds.fixed.texts
        return {name for name in self._names if any(name.lower() in text for text in addresses)}

    def _stored(self, formulas: Formulas, typed: bool) -> Iterator[tuple[tuple[Place, Node], str]]:
        """The texts that stand in cells as results: of their own formulas, or else `typed`."""
        for place, cell in (cell for cells in self._cells.values() for cell in cells):
            node = cell.find("{*}v") if cell.get("t") == "str" else None
            if node is not None and node.text and (place not in formulas.results) == typed:
                yield (place, node), unescaped(node.text)

    def _store_results(self, formulas: Formulas, bonds: Bonds, wording: Wording) -> bool:
        """For programs that show a workbook without calculating it. True if any has changed."""
        for (_, node), text in self._stored(formulas, typed=True):
            node.text = strings.escaped(wording(text))
        has_changed = False
        for (place, node), text in self._stored(formulas, typed=False):
            flow = formulas.results[place]
            if (flow.texts or flow.areas) and place not in bonds.fixed.places:
                node.text = strings.escaped(new := wording.of_result(text))
                has_changed |= new != text
        return has_changed

    def _ask_for_calculation(self) -> None:
        book = self._book.root
        if (settings := book.find("{*}calcPr")) is None:
            settings = book.makeelement(sibling_tag(book, "calcPr"))
            [node for node in book if local_name(node) in _BEFORE_CALCULATION][-1].addnext(settings)
        settings.set("fullCalcOnLoad", "1")
