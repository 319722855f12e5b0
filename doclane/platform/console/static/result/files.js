// The panel of a job's files.

import { h } from "../dom.js";
import { originalButton, outputButton } from "../download.js";
import { baseName } from "../formats.js";
import { formatSize, t } from "../i18n.js";
import { lazyList } from "./lazy.js";

export function filesPanel(job, sizes) {
  const rank = (name) => (name.includes("/") ? 2 : Number(name === "manifest.json"));
  const names = Object.keys(job.outputs).sort((a, b) => rank(a) - rank(b));

  function row(name, size, buttonFor) {
    const trouble = h("div");
    return h("div.file", h("span", name), h("small", size), buttonFor(trouble), trouble);
  }

  const draw = (name) =>
    row(name, sizes.has(name) && formatSize(sizes.get(name)), (trouble) =>
      outputButton(job, name, trouble),
    );
  const before = [
    h("p.note", t("storedAt"), " ", h("code", job.destination)),
    row(baseName(job.source), null, (trouble) => originalButton(job, trouble)),
  ];
  return { node: lazyList(names, draw, { before }).node };
}
