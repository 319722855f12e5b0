// One job: its progress, its failure or its result.

import { call, isOpen, jobPath, sleep } from "../api.js";
import { button, fill, h } from "../dom.js";
import { zipButton } from "../download.js";
import { failure, fillWhenLoaded, passwordForm, showFailure, waiting } from "../feedback.js";
import { formatTime, named, t } from "../i18n.js";
import { resultView } from "../result/result.js";
import { jobActions } from "./actions.js";
import * as parts from "./job-parts.js";
import { chooseSource } from "./new-job.js";
import { startWork } from "./start.js";

const PROGRESS_SECONDS = 0.7;
const IDLE_SECONDS = 2;

export function jobView(id, { engines }, signal) {
  const head = h("div.heading");
  const [outage, refusal, history] = [h("div"), h("div"), h("div")];
  const body = h("div.outcome", waiting());
  const announcer = h("p.unseen", { role: "status" });
  const on = {
    changed: onJob,
    deleted: () => (location.hash = "#/jobs"),
    failed: (error) => fill(refusal, failure(error)),
  };
  let drawn = null;
  let following = false;

  function draw(job) {
    if (JSON.stringify(job) === JSON.stringify(drawn)) return;
    document.title = `${parts.fileName(job)} · Doclane`;
    parts.keepingFocus(head, () => fill(head, heading(job, on, refusal)));
    if (job.run !== drawn?.run) fill(history, earlierErrors(job));
    if (job.state !== drawn?.state) fill(announcer, named("state", job.state));
    if (job.state !== "succeeded") fill(body, h("div.state", unfinished(job, unlock)));
    else if (drawn?.state !== "succeeded")
      fillWhenLoaded(body, () => resultView({ job, engines, signal }));
    drawn = job;
  }

  /** Until neither the job nor its callback can change by itself. */
  async function follow() {
    following = true;
    while (!signal.aborted) {
      try {
        const wait = drawn ? PROGRESS_SECONDS : 0;
        draw(await call("GET", `${jobPath(id)}?wait=${wait}`, { signal }));
        fill(outage);
        if (isOpen(drawn)) continue;
        if (drawn.callback?.state !== "pending") break;
      } catch (error) {
        showFailure(outage, error);
        if (!drawn) fill(body);
        if (!error.retryable) break;
      }
      await sleep(IDLE_SECONDS);
    }
    following = false;
  }

  function onJob(job) {
    fill(refusal);
    draw(job);
    if (!following) follow();
  }

  /** A retry would fail again, so this is a new job. */
  function unlock(password) {
    const { operation, source, options } = drawn;
    const task = { operation, options: { ...options, password } };
    startWork([source], task, signal).then((address) => (location.hash = address), on.failed);
  }

  follow();
  return h("section.job", head, outage, refusal, history, announcer, body);
}

function heading(job, on, trouble) {
  const seconds = job.finished_at && (new Date(job.finished_at) - new Date(job.created_at)) / 1000;
  const facts = [
    named("operation", job.operation),
    formatTime(job.created_at),
    seconds > 0 && t("took", { seconds: Number(seconds.toFixed(seconds < 10 ? 2 : 0)) }),
    job.cached && t("cached"),
    ...parts.optionFacts(job),
    ...usageFacts(job.usage),
    (job.attempts > 1 || job.run > 1) && `${t("attempts")} ${parts.attemptsOf(job)}`,
    job.callback && [t("callback"), parts.callbackBadge(job)],
    job.batch && h("a", { href: parts.batchLink(job.batch) }, t("batch")),
    h("span.id", job.id),
  ];

  function reuse() {
    chooseSource(job.source);
    location.hash = "#/";
  }

  return [
    h(
      "div.title",
      h("div", h("h1", parts.fileName(job)), parts.stateBadge(job)),
      parts.factList(facts),
    ),
    h(
      "div.actions",
      job.state === "succeeded" && zipButton(job, trouble),
      button(t("reuse"), reuse),
      jobActions(job, on),
    ),
  ];
}

function usageFacts(usage) {
  const used = Object.entries(usage).filter(([, amount]) => amount > 0);
  const rounded = (amount) => Math.max(Number(amount.toFixed(2)), 0.01);
  return used.map(([name, amount]) => t(`usage.${name}`, { amount: rounded(amount) }));
}

function earlierErrors({ earlier_errors: errors }) {
  const shown = (error) => [h("small", t("run", { run: error.run })), failure(error)];
  const summary = h("summary", t("earlierErrors", { count: errors.length }));
  return errors.length > 0 && h("details.history", summary, errors.map(shown));
}

function unfinished(job, onPassword) {
  if (isOpen(job)) return [parts.jobProgress(job), h("p", t("mayLeave"))];
  if (job.state === "canceled") return h("p", t("wasCanceled"));
  const isLocked = job.error.code === "password_required";
  return [failure(job.error), isLocked && passwordForm(t("option.password"), onPassword)];
}
