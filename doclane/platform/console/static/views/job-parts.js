// What the list and a job's own page both show of a job.

import { call, callPatiently, isOpen, jobPath, newJobId } from "../api.js";
import { button, h } from "../dom.js";
import { progressBar } from "../feedback.js";
import { named, t } from "../i18n.js";
import { passwords } from "../result/previews.js";

export const jobLink = (job) => `#/jobs/${encodeURIComponent(job.id)}`;
export const fileName = (job) => job.source.split("/").pop();

export async function startJob(task, signal) {
  const job = await callPatiently("POST", "jobs", { json: { id: newJobId(), ...task }, signal });
  if (task.options.password) passwords.set(job.source, task.options.password);
  return job;
}

export function stateBadge(job) {
  return h("span.badge", { "data-state": job.state }, named("state", job.state));
}

export function callbackBadge({ callback }) {
  if (!callback) return null;
  return [
    h("span.badge", { "data-state": callback.state }, named("callback", callback.state)),
    callback.attempts > 0 && h("small", t("callback.tries", { count: callback.attempts })),
  ];
}

export function attemptsOf({ attempts, run }) {
  return run > 1 ? t("attemptsInRun", { attempts, run }) : String(attempts);
}

export function jobProgress({ state, progress: { stage, done, total } }) {
  const counts = state === "running" && total > 0;
  const label = counts ? `${named("stage", stage)} ${done} / ${total}` : t(`waiting.${state}`);
  return [progressBar(label, done, counts ? total : 0), h("small", label)];
}

/** The one thing that can be done to the job now, if any. */
export function jobAction(job, onJob, onError) {
  const action = (label, verb) =>
    button(t(label), () => {
      const json = verb === "retry" ? { password: passwords.get(job.source) } : undefined;
      return call("POST", `${jobPath(job.id)}/${verb}`, { json }).then(onJob, onError);
    });
  if (isOpen(job)) return action("cancel", "cancel");
  if (job.state !== "succeeded") return action("retry", "retry");
  return job.callback?.state === "failed" && action("resend", "retry");
}

/** Draw a part of the page again, and keep the keyboard's place in it. */
export function keepingFocus(node, draw) {
  const controls = () => [...node.querySelectorAll("a, button")];
  const place = controls().indexOf(document.activeElement);
  draw();
  if (place >= 0) (controls()[place] ?? controls()[0])?.focus({ preventScroll: true });
}
