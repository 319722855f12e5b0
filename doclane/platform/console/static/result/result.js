// A succeeded job: the pages on one side, and on the other the tabs that its outputs call for.

import { outputJson } from "../api.js";
import { button, h } from "../dom.js";
import { fillWhenLoaded } from "../feedback.js";
import { formatSize, t } from "../i18n.js";
import { documentPanel, markdownPanel, tablesPanel } from "./document.js";
import { fieldsPanel } from "./fields.js";
import { filesPanel } from "./files.js";
import { chunksPanel, graphPanel, readChunks, summaryPanel } from "./knowledge.js";
import { Original } from "./original.js";
import { drawnOutput, outputPages } from "./output-pages.js";
import { tabbed } from "./tabs.js";
import { pairsPanel, translatedPagesPanel } from "./translation.js";
import { doubtsBanner, doubtsOf, warningsPanel } from "./warnings.js";

// Each gives `tabs`, and perhaps `hasBoxes` or the `converted` document. Tabs come in this order.
const READERS = {
  "fields.json": extraction,
  "report.json": translation,
  "chunks.jsonl": chunking,
  "document.json": conversion,
};
const ASK_FIRST_BYTES = 48 * 2 ** 20; // parsing more holds the page still for over a second

/** `view` has the `job`, the service's `engines`, and the `signal` that ends its requests. */
export async function resultView(view, evenIfLarge = false) {
  const { job, signal } = view;
  const { files, warnings } = await outputJson(job, "manifest.json", signal);
  const sizes = new Map(files.map((file) => [file.name, file.size]));
  const readable = Object.keys(READERS).filter((name) => sizes.has(name));
  const held = readable.filter((name) => sizes.get(name) > ASK_FIRST_BYTES && !evenIfLarge);
  const reading = readable.filter((name) => !held.includes(name));
  const parts = await Promise.all(reading.map((name) => READERS[name](view)));
  const exported = drawnOutput(view, "export");
  const tabs = [
    exported && { name: "export", make: () => exportPanel(view, exported) },
    ...parts.flatMap((part) => part.tabs),
    { name: "files", count: Object.keys(job.outputs).length, make: () => filesPanel(job, sizes) },
    { name: "warnings", count: warnings.length, make: () => warningsPanel(warnings) },
  ].filter(Boolean);

  const doubts = doubtsOf(warnings);
  const original = new Original(view, parts.find((part) => part.converted)?.converted, doubts);
  const hasPages = original.exists || parts.some((part) => part.hasBoxes);
  const panes = sideBySide(hasPages ? original : null, tabs);
  const openAnyway = () => fillWhenLoaded(panes.parentNode, () => resultView(view, true));
  const offer = (name) => {
    const size = formatSize(sizes.get(name));
    return h("p.note", t("large", { name, size }), " ", button(t("openAnyway"), openAnyway));
  };
  const goTo = hasPages ? (number) => original.goTo(number) : null;
  return [doubtsBanner(doubts, goTo), held.map(offer), panes];
}

/** The tabs do not wait for the pages, and stay usable if those cannot be had. */
function sideBySide(original, tabs) {
  let first = null; // its boxes also stand beside a panel that has none, such as the files

  function onShow(panel) {
    first ??= panel.selection;
    original?.follow(panel.selection ?? first);
  }

  original?.draw();
  return h("div.result", original?.node, h("section.pane", tabbed(tabs, onShow)));
}

async function exportPanel(view, name) {
  return { node: (await outputPages(view, name)).framed };
}

async function conversion({ job, signal }) {
  const converted = await outputJson(job, "document.json", signal);
  const { elements } = converted;
  const tables = elements.filter((element) => element.type === "table");
  const tabs = [
    { name: "document", make: () => documentPanel(elements, job, signal) },
    { name: "markdown", make: () => markdownPanel(job, signal) },
    tables.length > 0 && {
      name: "tables",
      count: tables.length,
      make: () => tablesPanel(tables, job, signal),
    },
  ];
  return { tabs, converted };
}

async function chunking({ job, signal }) {
  const chunks = await readChunks(job, signal);
  const ofKind = (kind) => ({
    name: kind,
    count: chunks.filter((chunk) => chunk.kind === kind).length,
    make: () => chunksPanel(chunks, kind, job, signal),
  });
  const tabs = [
    job.outputs["summary.json"] && {
      name: "summary",
      make: () => summaryPanel(chunks, job, signal),
    },
    job.outputs["graph.json"] && { name: "graph", make: () => graphPanel(chunks, job, signal) },
    ofKind("child"),
    ofKind("parent"),
  ];
  return { tabs, hasBoxes: chunks.some((chunk) => chunk.regions.some((region) => region.bbox)) };
}

async function extraction({ job, signal }) {
  const fields = await outputJson(job, "fields.json", signal);
  const hasBoxes = Object.values(fields.evidence).some((cited) => cited.bbox);
  return { tabs: [{ name: "fields", make: () => fieldsPanel(fields) }], hasBoxes };
}

async function translation(view) {
  const report = await outputJson(view.job, "report.json", view.signal);
  const name = drawnOutput(view, "translated");
  const tabs = [
    name && { name: "translation", make: () => translatedPagesPanel(report, view, name) },
    { name: "pairs", make: () => pairsPanel(report) },
  ];
  return { tabs, hasBoxes: report.blocks.some((block) => block.boxes?.length) };
}
