// A succeeded job: the pages on one side, and on the other the tabs that its outputs call for.

import { outputJson } from "../api.js";
import { button, fill, h } from "../dom.js";
import { fillWhenLoaded, waiting } from "../feedback.js";
import { formatSize, t } from "../i18n.js";
import { documentPanel, markdownPanel, tablesPanel, withAsset } from "./document.js";
import { chunksPanel, graphPanel, readChunks, summaryPanel } from "./knowledge.js";
import { filesPanel, warningsPanel } from "./outputs.js";
import { pageTools } from "./page-tools.js";
import { Pages, previewTrouble } from "./pages.js";
import { Previews } from "./previews.js";
import { tabbed } from "./tabs.js";
import { pairsPanel, TRANSLATED_PDF, translatedPagesPanel } from "./translation.js";

const READERS = {
  "document.json": conversion,
  "chunks.jsonl": chunking,
  "report.json": translation,
};
// Written by `python -m scripts.generate`.
const DRAWN_FORMATS = ["pdf", "jpeg", "png", "webp", "bmp", "tiff", "gif", "avif", "heif"];
const ASK_FIRST_BYTES = 48 * 2 ** 20; // parsing more holds the page still for over a second

export async function resultView(job, signal, evenIfLarge = false) {
  const manifest = await outputJson(job, "manifest.json", signal);
  const sizes = new Map(manifest.files.map((file) => [file.name, file.size]));
  const main = Object.keys(READERS).find((name) => sizes.has(name));
  const isHeld = sizes.get(main) > ASK_FIRST_BYTES && !evenIfLarge;
  const { tabs = [], pagesOf } = main && !isHeld ? await READERS[main](job, signal) : {};
  tabs.push(
    { name: "files", count: Object.keys(job.outputs).length, make: () => filesPanel(job, sizes) },
    {
      name: "warnings",
      count: manifest.warnings.length,
      make: () => warningsPanel(manifest.warnings),
    },
  );
  const view = sideBySide(tabs, pagesOf, new Previews(job, job.source, signal));
  if (!isHeld) return view;
  const openAnyway = () => fillWhenLoaded(view.parentNode, () => resultView(job, signal, true));
  const size = formatSize(sizes.get(main));
  return [
    h("p.note", t("large", { name: main, size }), " ", button(t("openAnyway"), openAnyway)),
    view,
  ];
}

/** The tabs do not wait for the pages, and stay usable if those cannot be had. */
function sideBySide(tabs, pagesOf, previews) {
  const left = h("section.pane", { "aria-label": t("pages") });
  let pages = null;
  let selection = null;
  let first = null; // its boxes also stand beside a panel that has none, such as the files

  function onShow(panel) {
    first ??= panel.selection;
    selection = panel.selection ?? first;
    if (selection) pages?.follow(selection);
  }

  async function drawPages() {
    fill(left, waiting());
    try {
      pages = await pagesOf(previews);
    } catch (error) {
      fill(left, previewTrouble(error, previews, drawPages));
      return;
    }
    fill(left, pageTools(pages), pages.framed);
    onShow({ selection });
  }

  if (pagesOf) drawPages();
  return h("div.result", pagesOf && left, h("section.pane", tabbed(tabs, onShow)));
}

const hasShape = (page) => page.width > 0 && page.height > 0;

async function listedPages(previews) {
  return new Pages((await previews.listing()).pages.filter(hasShape), previews);
}

async function conversion(job, signal) {
  const { source, pages, elements } = await outputJson(job, "document.json", signal);
  const tables = elements.filter((element) => element.type === "table");
  const shaped = pages.filter(hasShape);
  const isDrawn = DRAWN_FORMATS.includes(source.format);
  const tabs = [
    { name: "document", make: () => documentPanel(elements, job, signal) },
    { name: "markdown", make: () => markdownPanel(job, signal) },
    tables.length > 0 && {
      name: "tables",
      count: tables.length,
      make: () => tablesPanel(tables, job, signal),
    },
  ];
  const pictureOf = ({ metadata }, show) => withAsset(metadata?.asset, { job, signal }, show);
  const pagesOf = (previews) =>
    new Pages(shaped, isDrawn ? previews : null, { sha256: source.sha256, pictureOf });
  return { tabs: tabs.filter(Boolean), pagesOf: shaped.length > 0 && pagesOf };
}

async function chunking(job, signal) {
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
  const hasBoxes = chunks.some((chunk) => chunk.regions.some((region) => region.bbox));
  return { tabs: tabs.filter(Boolean), pagesOf: hasBoxes && listedPages };
}

async function translation(job, signal) {
  const report = await outputJson(job, "report.json", signal);
  const pairs = { name: "pairs", make: () => pairsPanel(report) };
  if (!job.outputs[TRANSLATED_PDF]) return { tabs: [pairs] };
  const translated = { name: "translation", make: () => translatedPagesPanel(report, job, signal) };
  return { tabs: [translated, pairs], pagesOf: listedPages };
}
