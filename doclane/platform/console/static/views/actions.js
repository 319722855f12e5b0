// What can be done to a job or a batch: cancel, retry, resend, and delete after asking.

import { batchPath, call, isOpen, jobPath, send, sleep } from "../api.js";
import { button, fill, h } from "../dom.js";
import { failure } from "../feedback.js";
import { baseName } from "../formats.js";
import { t } from "../i18n.js";
import { passwords } from "../result/previews.js";

const CALM_SECONDS = 1;
const UPLOADED = /^doclane-uploads\/files\/([0-9a-f]{32})\//;
const MOST_UPLOADS = 1000; // a larger batch was not dropped on the console

let isCalming = false;

/**
 * After one action, all of them rest for a moment. Another button takes the place of the one that
 * was pressed, and the second half of a double click must not press that.
 */
function action(label, act) {
  async function onclick() {
    if (isCalming) return;
    setCalming(true);
    await Promise.allSettled([act(), sleep(CALM_SECONDS)]);
    setCalming(false);
  }

  return button(t(label), onclick, { class: "action", "aria-disabled": isCalming && "true" });
}

function setCalming(value) {
  isCalming = value;
  const buttons = document.querySelectorAll(".action");
  for (const node of buttons) node.ariaDisabled = value ? "true" : null;
}

/** `on` has `changed(job)`, `deleted()` and `failed(error)`. */
export function jobActions(job, on) {
  const post = (label, verb, json) =>
    action(label, () =>
      call("POST", `${jobPath(job.id)}/${verb}`, { json }).then(on.changed, on.failed),
    );
  if (isOpen(job)) return post("cancel", "cancel");
  const again = { password: passwords.get(job.source) };
  const erase = () => remove(`${jobPath(job.id)}?erase=true`);
  const question = t("delete.job", { name: baseName(job.source) });
  return [
    job.state !== "succeeded" && post("retry", "retry", again),
    job.state === "succeeded" && job.callback?.state === "failed" && post("resend", "retry", again),
    deleteButton(() => askToDelete(question, uploadsOf([job]), erase, on.deleted)),
  ];
}

export function batchActions(batch, on) {
  const path = batchPath(batch.id);
  if (batch.state === "deleting") return null;
  if (batch.state === "running") {
    return action("cancelBatch", () => call("POST", `${path}/cancel`).then(on.changed, on.failed));
  }

  async function erase() {
    while ((await remove(`${path}?erase=true`))?.status === 202); // each waits a few seconds
  }

  const question = t("delete.batch");
  const ask = (jobs) => askToDelete(question, uploadsOf(jobs), erase, on.deleted);
  return deleteButton(() => uploadedJobs(batch).then(ask, on.failed), "deleteBatch");
}

function deleteButton(ask, label = "delete") {
  const node = action(label, ask);
  node.classList.add("danger");
  return node;
}

async function uploadedJobs(batch) {
  const jobs = [];
  let after = batch.prefix || batch.total > MOST_UPLOADS ? null : "";
  while (after !== null) {
    const query = new URLSearchParams({ batch: batch.id, limit: MOST_UPLOADS, after });
    const page = await call("GET", `jobs?${query}`);
    jobs.push(...page.jobs);
    after = page.next;
  }
  return jobs;
}

const uploadsOf = (jobs) => jobs.flatMap((job) => UPLOADED.exec(job.source)?.[1] ?? []);

/** What is gone already counts as removed, so that a deletion that failed halfway can go on. */
function remove(path) {
  return send("DELETE", path).catch((error) => {
    if (error.code !== "not_found") throw error;
  });
}

function askToDelete(question, uploads, erase, onDeleted) {
  const withUploads = h("input", { type: "checkbox", checked: true });
  const trouble = h("div");
  const keep = button(t("delete.keep"), () => dialog.close(), { autofocus: true });
  const confirm = button(t("delete.confirm"), onConfirm, { class: "danger" });
  const dialog = h(
    "dialog.card",
    { "aria-labelledby": "question", onclose: () => dialog.remove() },
    h("h2", { id: "question" }, question),
    h("p", t("delete.what")),
    uploads.length ? h("label", withUploads, t("delete.upload")) : h("p", t("delete.sourceStays")),
    trouble,
    h("div.actions", keep, confirm),
  );

  async function onConfirm(event) {
    if (event.detail > 1) return; // the second half of a double click on Delete
    keep.disabled = confirm.disabled = true;
    try {
      await erase();
      if (withUploads.checked) for (const id of uploads) await remove(`uploads/${id}`);
      dialog.close();
      onDeleted();
    } catch (error) {
      fill(trouble, failure(error));
    }
    keep.disabled = confirm.disabled = false;
  }

  document.querySelector("main").append(dialog);
  dialog.showModal();
}
