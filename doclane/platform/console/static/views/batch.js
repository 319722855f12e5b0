// One batch: its counts, and the list of its jobs.

import { batchPath, call, sleep } from "../api.js";
import { fill, h } from "../dom.js";
import { failure, progressBar, showFailure } from "../feedback.js";
import { formatTime, named, t } from "../i18n.js";
import { batchActions } from "./actions.js";
import { noFilters } from "./filters.js";
import { factList, keepingFocus, optionFacts } from "./job-parts.js";
import { jobList } from "./jobs.js";

const REFRESH_SECONDS = 1.5;

export function batchView(id, capabilities, signal) {
  const [head, progress] = [h("div.heading"), h("div")];
  const [outage, refusal] = [h("div"), h("div")];
  const on = {
    changed: draw,
    deleted: () => (location.hash = "#/jobs"),
    failed: (error) => fill(refusal, failure(error)),
  };
  let drawn = null;

  function draw(batch) {
    if (JSON.stringify(batch) === drawn) return;
    drawn = JSON.stringify(batch);
    const { pending, running } = batch.counts;
    const done = batch.total - pending - running;
    keepingFocus(head, () => fill(head, title(batch), h("div.actions", batchActions(batch, on))));
    fill(
      progress,
      batch.state === "running" && progressBar(t("batch"), done, batch.total),
      batch.error && failure(batch.error),
    );
  }

  /** Also once it has finished, since a retry of one of its jobs makes it run again. */
  async function follow() {
    while (!signal.aborted) {
      try {
        draw(await call("GET", batchPath(id), { signal }));
        fill(outage);
      } catch (error) {
        showFailure(outage, error);
        if (!error.retryable) return;
      }
      await sleep(REFRESH_SECONDS);
    }
  }

  follow();
  const list = jobList({ ...noFilters(), batch: id }, capabilities, signal);
  return h("section.jobs", head, outage, refusal, progress, list);
}

function title(batch) {
  const { state, total, counts } = batch;
  const countOf = ([name, count]) =>
    count > 0 && h("span.badge", { "data-state": name }, `${named("state", name)} ${count}`);
  return h(
    "div.title",
    h(
      "div",
      h("h1", total > 1 ? t("batchOf", { count: total }) : t("batch")),
      h("span.badge", { "data-state": state }, named("state", state)),
    ),
    factList([
      named("operation", batch.operation),
      formatTime(batch.created_at),
      batch.prefix && h("code", batch.prefix),
      ...optionFacts(batch),
      ...Object.entries(counts).map(countOf),
      h("span.id", batch.id),
    ]),
  );
}
