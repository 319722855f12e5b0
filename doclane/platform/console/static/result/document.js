// The panels of a conversion. They are drawn from `document.json`, which the Markdown is written
// from too, so that each block knows its boxes.

import { output, outputPicture } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { formula } from "./formulas.js";
import { inline } from "./inline.js";
import { lazyList } from "./lazy.js";
import { linkedList } from "./selection.js";
import { tableOf } from "./table.js";

const SHOWN_PICTURES = /\.(png|jpe?g|gif|webp|bmp|svg)$/;
const INDENT_EMS = 1.5;
const SOURCE_PIECE = /(?:[^\n]{0,4000}\n?){1,8}/g; // a few lines

export function documentPanel(elements, job, signal) {
  const shown = elements.filter((element) => !element.metadata.hidden);
  const context = { job, signal, shift: Number(shown.some((element) => element.type === "title")) };
  const before = !shown.length && h("p.empty", t("noContent"));
  return linkedList(shown.map(located), (element) => block(element, context), { before });
}

export function tablesPanel(tables, job, signal) {
  const numbered = tables.map((table, index) => ({ ...located(table), number: index + 1 }));

  function draw(table) {
    const { rows, sheet, cell_range } = table.metadata;
    const facts = [
      table.metadata.part,
      t("tableSize", { rows: rows.length, columns: rows[0]?.length ?? 0 }),
      sheet ?? (table.page && t("pageNumber", { number: table.page })),
      cell_range,
    ];
    const heading = entryHeading(t("tableNumber", { number: table.number }), facts);
    return h("div.block", heading, content(table, { job, signal, shift: 0 }));
  }

  return linkedList(numbered, draw, { batch: 4 });
}

export async function markdownPanel(job, signal) {
  const text = await (await output(job, "document.md", signal)).text();
  const { node } = lazyList(text.match(SOURCE_PIECE), (piece) => h("span", piece));
  node.classList.add("source");
  return { node };
}

export function entryHeading(title, facts) {
  return h("div.entry-heading", h("strong", title), h("small", facts.filter(Boolean).join(" · ")));
}

function located(element) {
  const { page, bbox, metadata } = element;
  return { ...element, regions: metadata.regions ?? (page ? [{ page, bbox }] : []) };
}

function block(element, context) {
  const { depth = 0, indent = 0, quote, role } = element.metadata;
  const style = {
    marginInlineStart: `${(element.type === "list_item" ? depth : indent) * INDENT_EMS}em`,
  };
  const node = h(
    "div.block",
    { "data-type": element.type, dir: "auto", style },
    content(element, context),
  );
  node.classList.toggle(
    "aside",
    Boolean(quote) || element.type === "comment" || role === "speaker_notes",
  );
  return node;
}

function content(element, context) {
  const { type, metadata } = element;
  const text = inline(element.text, metadata.marks);
  switch (type) {
    case "title":
      return h("h2", text);
    case "heading": // h1 is the page's own
      return h(`h${Math.min((metadata.level ?? 1) + context.shift + 1, 6)}`, text);
    case "list_item":
      return h("p.item", h("span.marker", marker(metadata)), h("span", text));
    case "table":
      return tableOf(metadata, (nested) => content(nested, context));
    case "image":
    case "drawing":
      return [
        picture(metadata, context),
        [metadata.description, text].map((part) => part && h("p", part)),
      ];
    case "code":
      return h("pre", element.text);
    case "formula":
      return h("p", metadata.latex ? formula(element.text, "block") : text);
    case "footnote":
      return h("p", metadata.label && h("sup", `[${metadata.label}] `), text);
    case "comment":
      return h("p", metadata.author && h("b", `${metadata.author}: `), text);
    default:
      return h("p", text);
  }
}

function marker({ label, checked }) {
  if (checked === undefined) return label ?? "•";
  return checked ? "☑" : "☐";
}

/** A picture that the document only links to is named, and never fetched. */
function picture({ asset, alt, url }, context) {
  const name = [t("type.image"), alt, asset ?? url].filter(Boolean).join(" · ");
  const node = h("div.figure", h("span.absent", name));
  withAsset(asset, context, (src) => fill(node, h("img", { src, alt: alt ?? "" })));
  return node;
}

/** Calls `show(src)` if the asset is a picture that a browser can show, and can be had. */
export function withAsset(asset, { job, signal }, show) {
  if (SHOWN_PICTURES.test(asset)) outputPicture(job, asset, signal).then(show, () => {});
}
