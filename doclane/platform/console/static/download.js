// Save a job's files under its source's name.

import { jobPath, output, send } from "./api.js";
import { button, fill, h } from "./dom.js";
import { failure } from "./feedback.js";
import { baseName } from "./formats.js";
import { t } from "./i18n.js";

const DOWNLOAD_START_SECONDS = 60;

const stemOf = (job) => baseName(job.source).replace(/(?<=.)\.[^.]*$/, "");

/** Of q3.pdf, `document.md` is q3.md and `chunks.jsonl` is q3.chunks.jsonl. */
export function savedName(job, name) {
  const rest = baseName(name);
  const isTaken = name === "document.pdf" && "export.pdf" in job.outputs;
  return `${stemOf(job)}.${isTaken ? rest : rest.replace(/^(document|export)\./, "")}`;
}

export function outputButton(job, name, trouble) {
  const attributes = { "aria-label": `${t("download")} ${name}` };
  return saving(t("download"), savedName(job, name), () => output(job, name), trouble, attributes);
}

export function zipButton(job, trouble) {
  const get = () => send("GET", `${jobPath(job.id)}/files.zip`);
  return saving(t("downloadAll"), `${stemOf(job)}.zip`, get, trouble);
}

export function originalButton(job, trouble) {
  const get = () => send("GET", `${jobPath(job.id)}/source`);
  return saving(t("downloadOriginal"), baseName(job.source), get, trouble);
}

/** A plain link could not carry the key. Without its type, the file is only ever saved. */
function saving(label, name, get, trouble, attributes) {
  async function save({ currentTarget }) {
    if (currentTarget.ariaDisabled) return;
    currentTarget.ariaDisabled = "true";
    try {
      const data = await (await get()).blob().catch(cutShort);
      const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
      h("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_START_SECONDS * 1000);
      fill(trouble);
    } catch (error) {
      fill(trouble, failure(error));
    }
    currentTarget.ariaDisabled = null;
  }

  return button(label, save, attributes);
}

function cutShort() {
  throw Object.assign(new Error(), { code: "download_cut" });
}
