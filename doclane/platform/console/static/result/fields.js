// The panel of an extraction: each value with its quote, and why the others are missing.

import { h } from "../dom.js";
import { named, t } from "../i18n.js";
import { entryHeading } from "./document.js";
import { entry } from "./knowledge.js";
import { linkedList } from "./selection.js";

export function fieldsPanel({ values, evidence, missing }) {
  const items = pathsOf(values, []).flatMap((path) => {
    const pointer = path.map((step) => `/${escaped(step)}`).join("");
    const [cited, reason] = [evidence[pointer], missing[pointer]];
    if (!cited && !reason) return [];
    const name = path.map((step) => (typeof step === "number" ? step + 1 : step)).join(" › ");
    const regions = cited?.page ? [{ page: cited.page, bbox: cited.bbox }] : [];
    return { type: "field", text: name, regions, cited, reason };
  });
  const counts = { found: Object.keys(evidence).length, missing: Object.keys(missing).length };
  return linkedList(items, draw, { before: h("p.note", t("fieldsFound", counts)) });
}

const escaped = (step) => String(step).replaceAll("~", "~0").replaceAll("/", "~1");

function pathsOf(value, path) {
  if (value === null || typeof value !== "object") return [path];
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return [path, ...children.flatMap(([step, child]) => pathsOf(child, [...path, step]))];
}

function draw({ text, cited, reason }) {
  if (!cited) return entry(entryHeading(text, []), h("span.badge", named("missing", reason)));
  return entry(
    entryHeading(text, [named("support", cited.support), ...placeOf(cited)]),
    h("p.value", String(cited.value)),
    h("p", h("q", cited.quote)),
    cited.others?.map((other) =>
      h("p.other", t("otherValue", { value: String(other.value) }), " ", h("q", other.quote)),
    ),
  );
}

function placeOf({ part, sheet, cell_range, page }) {
  return [part, sheet ?? (page && t("pageNumber", { number: page })), cell_range];
}
