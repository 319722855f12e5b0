// The panels of a translation: the translated pages, and each block beside its source.

import { h } from "../dom.js";
import { named, t } from "../i18n.js";
import { entryHeading } from "./document.js";
import { entry } from "./knowledge.js";
import { outputPages } from "./output-pages.js";
import { linkedList, Selection } from "./selection.js";

export async function translatedPagesPanel(report, view, name) {
  // The report numbers pages as the source does, and pages may have been added between them.
  const moved = (page) =>
    report.added_pages.reduce(
      (sum, added) => sum + (added.after_page < page ? added.count : 0),
      page,
    );
  const regionsOf = (block) =>
    (block.boxes ?? [block]).map(({ page, bbox }) => ({ page: moved(page), bbox }));
  const pages = await outputPages(view, name, { regionsOf });
  const selection = new Selection(itemsOf(report));
  pages.follow(selection);
  return { node: pages.framed, selection };
}

export function pairsPanel(report) {
  const { source_language: from, target_language: to, engine, summary } = report;

  const findings = new Map();
  for (const { block, code } of report.findings ?? []) {
    findings.set(block, [...(findings.get(block) ?? []), code]);
  }

  function draw({ id, kind, page, source, translation, reason }) {
    const facts = [page && t("pageNumber", { number: page })];
    const flag = (code) => h("span.badge", { "data-state": "doubtful" }, named("warning", code));
    const result =
      translation ?? h("span.badge", t("kept", { reason: named("reason", reason) }));
    const pair = h("div.pair", h("p", { lang: from }, source), h("p", { lang: to }, result));
    return entry(entryHeading(named("type", kind), facts), pair, findings.get(id)?.map(flag));
  }

  const counts = { done: summary.translated_blocks, total: summary.blocks };
  const before = h(
    "p.note",
    h("strong", `${from} → ${to}`),
    " ",
    t("translatedBy", { ...counts, engine }),
  );
  return linkedList(itemsOf(report), draw, { before });
}

function itemsOf(report) {
  return report.blocks.map((block) => {
    const regions = block.boxes?.map(({ page, source_bbox }) => ({ page, bbox: source_bbox }));
    return {
      ...block,
      type: block.kind,
      text: block.source,
      regions: regions ?? [{ page: block.page }],
    };
  });
}
