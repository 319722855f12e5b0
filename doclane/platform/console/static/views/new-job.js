// Choose a file, an operation and its options, and start the job.

import { ApiError } from "../api.js";
import { button, fill, h } from "../dom.js";
import { failure, progressBar } from "../feedback.js";
import { formatSize, known, named, t } from "../i18n.js";
import { upload } from "../upload.js";
import { jobLink, startJob } from "./job-parts.js";
import { labelled, optionFields } from "./options.js";

// Both outlive the view, so that looking at the jobs or changing language loses no upload.
const draft = { file: null, source: "", operation: "convert", options: {}, callback: "" };
const sending = { controller: null, progress: null, error: null };
let shown = null; // the view, while it is on the screen

export function chooseFile(file) {
  if (!sending.controller) choose({ file, source: "" });
}

/** Start from the file of an earlier job. */
export function chooseSource(source) {
  if (!sending.controller) choose({ file: null, source });
}

function choose(input) {
  Object.assign(draft, input);
  delete draft.options.password; // it was the last file's
  Object.assign(sending, { progress: null, error: null });
  shown?.drawOptions();
  shown?.draw();
}

export function newJobView(capabilities, signal) {
  const chosen = h("span.chosen");
  const options = h("div.options");
  const status = h("div.sending");
  const picker = h("input.unseen", {
    type: "file",
    onchange: () => picker.files[0] && chooseFile(picker.files[0]),
    onclick: () => (picker.value = ""), // so that a file that was saved again is read again
  });
  const choices = h(
    "fieldset.choices",
    h("label.drop", picker, h("span.sheet", { "aria-hidden": "true" }), chosen),
    operationChoice(capabilities),
    options,
  );
  const start = h("button.primary");
  const stop = button(t("stopUpload"), () => sending.controller?.abort());

  function draw() {
    const wasFocused = [start, stop].includes(document.activeElement);
    choices.disabled = start.hidden = Boolean(sending.controller);
    stop.hidden = !start.hidden;
    fill(start, t(sending.progress?.stage === "paused" ? "resumeUpload" : "start"));
    if (wasFocused) (start.hidden ? stop : start).focus();
    fill(chosen, describeChoice(capabilities));
    fill(status, sending.error ? failure(sending.error) : sending.progress && describeProgress());
  }

  function drawOptions() {
    fill(options, optionsOf(capabilities, options.querySelector("details")?.open));
  }

  function onsubmit(event) {
    event.preventDefault();
    if (draft.file || draft.source) send(capabilities);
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
    h("div.launch", status, start, stop),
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
  const { file, source } = draft;
  if (!file && !source) {
    const limit = formatSize(limits.max_file_mb * 2 ** 20);
    return [
      h("strong", t("drop")),
      h("small", formats.join(" · ")),
      h("small", t("upTo", { limit })),
    ];
  }
  const detail = file ? formatSize(file.size) : t("inStore");
  return [
    h("strong", file?.name ?? source.split("/").pop()),
    h("small", `${detail} · ${t("dropOther")}`),
  ];
}

function describeProgress() {
  const { name, stage, done, total } = sending.progress;
  const label = t(`upload.${stage}`, { name });
  const amount = total > 0 && h("span", `${formatSize(done)} / ${formatSize(total)}`);
  return [h("p", h("span", label), amount), progressBar(label, done, total)];
}

function operationChoice({ operations, engines }) {
  function card([name, { summary, engines: needed }]) {
    const missing = needed.find((engine) => !engines[engine]);
    const input = h("input", {
      type: "radio",
      name: "operation",
      value: name,
      checked: name === draft.operation,
      disabled: Boolean(missing),
      onchange() {
        draft.operation = name;
        shown.drawOptions();
      },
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
  const operation = operations[draft.operation];
  const { first, rest } = optionFields(operation, operations.convert.options, draft.options);
  const source = h("input", { id: "source", value: draft.source });
  source.addEventListener("input", () => {
    Object.assign(draft, { file: null, source: source.value.trim() });
    sending.progress = null;
    shown.draw();
  });
  const callback = h("input", { id: "callback", type: "url", value: draft.callback });
  callback.addEventListener("input", () => (draft.callback = callback.value));
  const task = [
    labelled(source, t("source"), t("source.help")),
    labelled(callback, t("callbackUrl"), t("callbackUrl.help")),
  ];
  const more = h("details", { open }, h("summary", t("moreOptions")), h("div.fields", task, rest));
  return [h("div.fields", first), more];
}

async function send(capabilities) {
  const controller = new AbortController();
  const { signal } = controller;
  Object.assign(sending, { controller, error: null });
  shown.draw();
  try {
    const job = await startJob(await uploadedTask(capabilities, signal), signal);
    if (shown) location.hash = jobLink(job);
  } catch (error) {
    if (!signal.aborted) sending.error = error;
  }
  const paused = signal.aborted && sending.progress?.stage === "uploading";
  controller.abort(); // any parts still on their way
  sending.controller = null;
  sending.progress = paused ? { ...sending.progress, stage: "paused" } : null;
  shown?.draw();
}

async function uploadedTask({ operations, limits }, signal) {
  function store(file) {
    if (!file.size) throw new ApiError({ code: "empty_file" });
    if (file.size > limits.max_file_mb * 2 ** 20) throw new ApiError({ code: "too_large" });
    const report = (stage, done, total) => {
      if (signal.aborted) return;
      sending.progress = { name: file.name, stage, done, total };
      shown?.draw();
    };
    return upload(file, report, signal);
  }

  const { file, operation, callback } = draft;
  const source = file ? await store(file) : draft.source;
  const options = {};
  for (const [name, value] of Object.entries(draft.options)) {
    if (!(name in operations[operation].options.properties)) continue;
    options[name] = value instanceof File ? await store(value) : value;
  }
  return { operation, source, options, callback_url: callback || null };
}
