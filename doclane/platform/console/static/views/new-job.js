// Choose files, an operation and its options, and start a job or a batch.

import { ApiError } from "../api.js";
import { button, fill, h } from "../dom.js";
import { failure, progressBar } from "../feedback.js";
import { baseName, extensionOf, gainsBoxes } from "../formats.js";
import { formatSize, known, named, t } from "../i18n.js";
import { upload } from "../upload.js";
import { labelled, optionFields } from "./options.js";
import { startWork } from "./start.js";

const NAMED_FILES = 6;

// Both outlive the view, so that looking at the jobs or changing language loses no upload.
const draft = { ...blank(), operation: "convert" };
const sending = { controller: null, progress: null, error: null };
let shown = null; // the view, while it is on the screen

/** Nothing that was chosen for one job is left for the next. */
function blank() {
  return { files: [], source: "", options: {}, callback: "", isNew: false };
}

export const chooseFiles = (files) => choose({ files, source: "" });

/** Start from the file of an earlier job. */
export const chooseSource = (source) => choose({ files: [], source });

function choose(input) {
  if (sending.controller) {
    sending.error = new ApiError({ code: "uploading" });
  } else {
    if (draft.files.length || draft.source) delete draft.options.password; // the last file's
    Object.assign(draft, input, { isNew: true });
    Object.assign(sending, { progress: null, error: null });
    shown?.drawOptions();
  }
  shown?.draw();
}

/** What another operation calls by the same name may mean something else. */
function chooseOperation(name, { operations }) {
  const schemaIn = (operation, option) =>
    JSON.stringify(operations[operation].options.properties[option]);
  for (const option of Object.keys(draft.options)) {
    if (schemaIn(name, option) !== schemaIn(draft.operation, option)) delete draft.options[option];
  }
  Object.assign(draft, { operation: name, isNew: true });
  shown.drawOptions();
}

/** A Word file has pages and boxes to check it by only once it is laid out. */
function suggestPagination({ engines }) {
  const names = draft.source ? [draft.source] : draft.files.map((file) => file.name);
  const gains = (name) => engines.libreoffice && gainsBoxes(extensionOf(name), draft.operation);
  if (names.length && names.every(gains)) draft.options.paginate = true;
  else if (names.length) delete draft.options.paginate;
  draft.isNew = false;
}

export function newJobView(capabilities, signal) {
  const chosen = h("span.chosen");
  const options = h("div.options");
  const [trouble, progress] = [h("div"), h("div.sending")];
  let shownError = null;
  const picker = h("input.unseen", {
    type: "file",
    multiple: true,
    onchange: () => picker.files.length && chooseFiles([...picker.files]),
    onclick: () => (picker.value = ""), // so that a file that was saved again is read again
  });
  const choices = h(
    "fieldset.choices",
    h("label.drop", picker, h("span.sheet", { "aria-hidden": "true" }), chosen),
    operationChoice(capabilities),
    options,
  );
  // Each takes the other's place, so the second half of a double click is ignored.
  const onclick = (click) => click.detail > 1 && click.preventDefault();
  const start = h("button.primary", { onclick });
  const stop = button(t("stopUpload"), (click) => click.detail > 1 || sending.controller?.abort());

  function draw() {
    const wasFocused = [start, stop].includes(document.activeElement);
    choices.disabled = start.hidden = Boolean(sending.controller);
    stop.hidden = !start.hidden;
    fill(start, t(sending.progress?.stage === "paused" ? "resumeUpload" : "start"));
    if (wasFocused) (start.hidden ? stop : start).focus();
    fill(chosen, describeChoice(capabilities));
    if (sending.error !== shownError) fill(trouble, sending.error && failure(sending.error));
    shownError = sending.error;
    fill(progress, sending.progress && describeProgress());
  }

  function drawOptions() {
    if (draft.isNew) suggestPagination(capabilities);
    fill(options, optionsOf(capabilities, options.querySelector("details")?.open));
  }

  function onsubmit(event) {
    event.preventDefault();
    if (draft.files.length || draft.source) send(capabilities);
    else picker.click();
  }

  shown = { draw, drawOptions };
  signal.addEventListener("abort", () => (shown = null));
  drawOptions();
  draw();
  const heading = h("div.intro", h("h1", t("newJob.title")), h("p", t("newJob.lead")));
  const form = h(
    "form.new-job",
    { onsubmit },
    heading,
    choices,
    h("div.launch", trouble, progress, start, stop),
  );
  // The browser cannot point at a faulty field that is folded away.
  form.addEventListener(
    "invalid",
    ({ target }) => target.closest("details")?.setAttribute("open", ""),
    true,
  );
  return form;
}

function describeChoice({ formats, limits }) {
  const { files, source } = draft;
  if (!files.length && !source) {
    const limit = formatSize(limits.max_file_mb * 2 ** 20);
    return [
      h("strong", t("drop")),
      h("small", formats.join(" · ")),
      h("small", t("upTo", { limit })),
    ];
  }
  const names = source ? [baseName(source) || source] : files.map((file) => file.name);
  const size = formatSize(files.reduce((sum, file) => sum + file.size, 0));
  const first = [...names.slice(0, NAMED_FILES), ...(names.length > NAMED_FILES ? ["…"] : [])];
  return [
    h("strong", names.length > 1 ? t("batchOf", { count: names.length }) : names[0]),
    names.length > 1 && h("span", first.join(" · ")),
    h("small", `${source ? t("inStore") : size} · ${t("dropOther")}`),
  ];
}

function describeProgress() {
  const { name, stage, done, total } = sending.progress;
  const label = t(`upload.${stage}`, { name });
  const amount = total > 0 && h("span", `${formatSize(done)} / ${formatSize(total)}`);
  return [h("p", h("span", label), amount), progressBar(label, done, total)];
}

function operationChoice(capabilities) {
  const { operations, engines } = capabilities;

  function card([name, { summary, engines: needed }]) {
    const missing = needed.find((engine) => !engines[engine]);
    const input = h("input", {
      type: "radio",
      name: "operation",
      value: name,
      checked: name === draft.operation,
      disabled: Boolean(missing),
      onchange: () => chooseOperation(name, capabilities),
    });
    const note = missing
      ? (known(`needs.${missing}`) ?? t("needsEngine", { engine: missing }))
      : (known(`about.${name}`) ?? summary);
    return h("label.operation", input, h("strong", named("operation", name)), h("small", note));
  }

  // Pictures of pages are what every result shows already.
  const offered = Object.entries(operations).filter(([name]) => name !== "preview");
  return h("fieldset", h("legend", t("operation")), h("div.operations", offered.map(card)));
}

function optionsOf({ operations }, open) {
  const { operation, options } = draft;
  const shared = operations.convert.options;
  const { first, rest } = optionFields(operation, operations[operation], shared, options);
  const source = h("input", { id: "source", value: draft.source });
  source.addEventListener("input", () => {
    Object.assign(draft, { files: [], source: source.value.trim() });
    sending.progress = null;
    shown.draw();
  });
  const callback = h("input", { id: "callback", type: "url", value: draft.callback });
  callback.addEventListener("input", () => (draft.callback = callback.value));
  const task = [
    labelled(source, t("source"), t("source.help")),
    labelled(callback, t("callbackUrl"), t("callbackUrl.help")),
  ];
  open ||= Boolean(draft.callback);
  const more = h("details", { open }, h("summary", t("moreOptions")), h("div.fields", task, rest));
  return [h("div.fields", first), more];
}

async function send(capabilities) {
  const controller = new AbortController();
  const { signal } = controller;
  Object.assign(sending, { controller, error: null });
  shown.draw();
  try {
    const address = await uploadAndStart(capabilities, signal);
    Object.assign(draft, blank());
    sending.error = null;
    shown?.drawOptions();
    if (shown) location.hash = address;
  } catch (error) {
    sending.error = signal.aborted || error.code === "unauthorized" ? null : error;
  }
  const paused = signal.aborted && sending.progress?.stage === "uploading";
  controller.abort(); // any parts still on their way
  sending.controller = null;
  sending.progress = paused ? { ...sending.progress, stage: "paused" } : null;
  shown?.draw();
}

async function uploadAndStart({ limits }, signal) {
  async function store(file) {
    const report = (stage, done, total) => {
      if (signal.aborted) return;
      sending.progress = { name: file.name, stage, done, total };
      shown?.draw();
    };
    try {
      if (!file.size) throw new ApiError({ code: "empty_file" });
      if (file.size > limits.max_file_mb * 2 ** 20) throw new ApiError({ code: "too_large" });
      return await upload(file, report, signal);
    } catch (error) {
      throw Object.assign(error, { file: file.name });
    }
  }

  const { files, source, operation, callback } = draft;
  const sources = source ? [source] : [];
  for (const file of files) sources.push(await store(file));
  const options = {};
  for (const [name, value] of Object.entries(draft.options)) {
    options[name] = value instanceof File ? await store(value) : value;
  }
  return startWork(sources, { operation, options, callback_url: callback || null }, signal);
}
