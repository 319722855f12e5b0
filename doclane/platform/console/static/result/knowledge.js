// The panels of chunks, and of the summaries and graphs that cite them.

import { output, outputJson } from "../api.js";
import { h } from "../dom.js";
import { language, named, t } from "../i18n.js";
import { entryHeading } from "./document.js";
import { linkedList } from "./selection.js";

export async function readChunks(job, signal) {
  const lines = (await (await output(job, "chunks.jsonl", signal)).text()).split("\n");
  const withoutVector = ({ vector, ...chunk }) => chunk;
  return lines.filter(Boolean).map((line) => withoutVector(JSON.parse(line)));
}

/** `kind` is "child" or "parent". They overlap on the page, so each has a panel of its own. */
export async function chunksPanel(chunks, kind, job, signal) {
  const { strategy, reason } = await outputJson(job, "chunking.json", signal);
  const parents = chunks.filter((chunk) => chunk.kind === "parent");
  const parentNumbers = new Map(parents.map((parent, index) => [parent.id, index + 1]));
  const items = chunks
    .filter((chunk) => chunk.kind === kind)
    .map((chunk, index) => ({ ...chunk, type: chunk.block_type, number: index + 1 }));

  function draw({ number, type, text, parent, part, headings, dimension, model }) {
    const facts = [
      part,
      named("type", type),
      t("characters", { count: Array.from(text).length }),
      parent && t("number.parent", { number: parentNumbers.get(parent) }),
      dimension && t("vector", { dimension, model }),
    ];
    return entry(
      entryHeading(t(`number.${kind}`, { number }), facts),
      trail(headings),
      h("p", text),
    );
  }

  const before = h(
    "p.note",
    h("strong", t("strategy", { name: named("choice", strategy) })),
    " ",
    language === "en" && reason,
  );
  return linkedList(items, draw, { before });
}

export async function summaryPanel(chunks, job, signal) {
  const cite = citing(chunks);
  // A node with one child has that child's summary.
  const flat = (node) => [
    node,
    ...(node.children.length === 1 ? flat(node.children[0]).slice(1) : node.children.flatMap(flat)),
  ];
  const nodes = flat(await outputJson(job, "summary.json", signal));
  const items = nodes.map((node) => ({
    ...node,
    ...cite(node.level === "document" ? [] : node.chunks, node.summary),
  }));
  return linkedList(items, ({ level, headings, summary }) =>
    entry(entryHeading(named("level", level), []), trail(headings), h("p", summary)),
  );
}

export async function graphPanel(chunks, job, signal) {
  const cite = citing(chunks);
  const { entities, relations } = await outputJson(job, "graph.json", signal);
  const names = new Map(entities.map((entity) => [entity.id, entity.name]));
  const stated = relations.map(({ source, relation, target, quotes, chunks: ids }) => ({
    ...cite(ids, `${names.get(source)} → ${relation} → ${names.get(target)}`),
    kind: t("relation"),
    quotes,
  }));
  const things = entities.map(({ name, type, chunks: ids }) => ({
    ...cite(ids, name),
    kind: type ?? t("entity"),
    quotes: [],
  }));
  const before = h(
    "p.note",
    t("graphSize", { entities: entities.length, relations: relations.length }),
  );
  const draw = ({ text, kind, quotes }) =>
    entry(
      entryHeading(text, [kind]),
      quotes.map((quote) => h("p", h("q", quote))),
    );
  return linkedList([...stated, ...things], draw, { before });
}

export function entry(...children) {
  return h("div.block.entry", { dir: "auto" }, children);
}

function trail(headings) {
  return headings.length > 0 && h("small.trail", headings.join(" › "));
}

/** Makes an item that stands where the children that it cites do. */
function citing(chunks) {
  const children = new Map(
    chunks.filter((chunk) => chunk.kind === "child").map((chunk) => [chunk.id, chunk]),
  );
  return (ids, text) => ({
    type: "text",
    text,
    regions: ids.flatMap((id) => children.get(id)?.regions ?? []),
  });
}
