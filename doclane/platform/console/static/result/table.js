// A table with its merged cells. A large one is shown a window at a time.

import { button, fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { inline } from "./inline.js";

const ROWS = 50;
const COLUMNS = 40;
const MOST_REPEATED_HEADERS = 5;

/** `drawBlock` draws what is nested in a cell. */
export function tableOf({ rows = [], header_rows = 0, spans = [], cells = [] }, drawBlock) {
  const width = rows[0]?.length ?? 0;
  const pinned = header_rows <= MOST_REPEATED_HEADERS ? Math.min(header_rows, rows.length) : 0;
  const first = { row: 0, column: 0 };
  const grid = h("table");
  const pages = pagesOfRows(cells);

  function draw() {
    const top = pinned + first.row;
    const ys = [...range(0, pinned), ...range(top, Math.min(top + ROWS, rows.length))];
    const xs = range(first.column, Math.min(first.column + COLUMNS, width));
    const shownRows = new Set(ys);
    const merged = mergedPlaces(spans, ys, xs);
    const rich = new Map(
      cells.filter((cell) => shownRows.has(cell.row)).map((cell) => [place(cell), cell]),
    );

    function cellAt(row, column) {
      const span = merged.get(place({ row, column }));
      if (span === null) return null;
      const origin = span ?? { row, column };
      const { blocks, marks } = rich.get(place(origin)) ?? {};
      const content = blocks?.map(drawBlock) ?? inline(rows[origin.row][origin.column], marks);
      return h(
        row < header_rows ? "th" : "td",
        { rowspan: span?.down, colspan: span?.across },
        content,
      );
    }

    const rowAt = (y) =>
      h(
        "tr",
        { "data-page": pages.get(y), "data-row": y },
        xs.map((x) => cellAt(y, x)),
      );
    fill(grid, h("tbody", ys.map(rowAt)));
    // A click on the rows' pager then leads to the page of the rows that it has brought.
    if (pages.has(top)) rowPager?.node.setAttribute("data-page", pages.get(top));
  }

  function turner(axis, count, size) {
    if (count <= size) return null;
    return pager(axis, count, size, (start) => {
      first[axis] = start;
      draw();
    });
  }

  /** Show the rows of this page. Returns the first, unless the table starts there. */
  function turnToPage(page) {
    const row = range(pinned, rows.length).find((y) => pages.get(y) === page);
    if (row === undefined) return null;
    rowPager?.turn(row - pinned);
    return row > pinned && grid.querySelector(`:scope > tbody > [data-row="${row}"]`);
  }

  const rowPager = turner("row", rows.length - pinned, ROWS);
  draw();
  return [
    Object.assign(h("div.grid", grid), { turnToPage }),
    rowPager?.node,
    turner("column", width, COLUMNS)?.node,
  ];
}

function pagesOfRows(cells) {
  return new Map(cells.filter((cell) => cell.page).map((cell) => [cell.row, cell.page]));
}

const place = ({ row, column }) => `${row},${column}`;
const range = (start, end) => Array.from({ length: end - start }, (_, offset) => start + offset);

/** Each span cut to the window: its first place there gets the span, and the others null. */
function mergedPlaces(spans, ys, xs) {
  const places = new Map();
  for (const span of spans) {
    const down = ys.filter((y) => y >= span.row && y < span.row + span.rows);
    if (!down.length) continue;
    const across = xs.filter((x) => x >= span.column && x < span.column + span.columns);
    for (const row of down) for (const column of across) places.set(place({ row, column }), null);
    const cut = { ...span, down: down.length, across: across.length };
    places.set(place({ row: down[0], column: across[0] }), cut);
  }
  return places;
}

function pager(axis, count, size, onTurn) {
  const input = h("input", {
    type: "number",
    min: 1,
    max: count,
    value: 1,
    "aria-label": t(`first.${axis}`),
  });
  const extent = h("span", t("windowEnd", { last: size, count }));
  let start = 0;

  function turn(to) {
    if (to < count) start = Math.max(Math.floor(to), 0);
    input.value = start + 1;
    fill(extent, t("windowEnd", { last: Math.min(start + size, count), count }));
    onTurn(start);
  }

  input.addEventListener("change", () => turn(Math.min(input.valueAsNumber, count) - 1));
  const steps = [
    button(t("previous"), () => turn(start - size)),
    button(t("next"), () => turn(start + size)),
  ];
  return { node: h("div.pager", t(`window.${axis}`), input, extent, steps), turn };
}
