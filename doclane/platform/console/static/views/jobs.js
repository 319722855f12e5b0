// The list of jobs, kept fresh while it is on the screen.

import { call, isOpen } from "../api.js";
import { button, fill, h, table } from "../dom.js";
import { failure, showFailure, waiting } from "../feedback.js";
import { formatTime, named, t } from "../i18n.js";
import { isConsolePreview } from "../result/previews.js";
import { jobActions } from "./actions.js";
import { filterBar, noFilters, queryOf } from "./filters.js";
import * as parts from "./job-parts.js";

const COLUMNS = ["file", "operation", "state", "attempts", "callback", "created", "action"];
const ENOUGH_ROWS = 20;
const REFRESH_SECONDS = 2;

const filters = noFilters(); // kept while a job is looked at

export function jobsView(capabilities, signal) {
  const head = h("div.heading", h("h1", t("jobs")));
  return h("section.jobs", head, jobList(filters, capabilities, signal));
}

export function jobList(chosen, { operations }, signal) {
  const listing = table(
    COLUMNS.map((column) => t(column)),
    [],
  );
  const [outage, refusal] = [h("div"), h("div")];
  const note = h("div", waiting());
  const newer = button(t("newer"), () => turn(starts.slice(0, -1)), { hidden: true });
  const older = button(t("older"), () => turn([...starts, next]), { hidden: true });
  const on = { changed: onJob, deleted: onJob, failed: (error) => fill(refusal, failure(error)) };
  let starts = [""]; // where each page up to this one starts
  let next = null;
  let timer = null;
  let reading = null;

  function turn(to) {
    starts = to;
    refresh();
  }

  async function refresh() {
    stop();
    const mine = (reading = new AbortController()).signal;
    try {
      if (!document.hidden) draw(await readPage(queryOf(chosen), starts.at(-1), mine));
    } catch (error) {
      if (!mine.aborted) showFailure(outage, error);
    }
    if (!mine.aborted && !signal.aborted) timer = setTimeout(refresh, REFRESH_SECONDS * 1000);
  }

  function stop() {
    clearTimeout(timer);
    reading?.abort();
  }

  function draw(page) {
    next = page.next;
    older.hidden = !next;
    newer.hidden = starts.length === 1;
    listing.hidden = !page.jobs.length;
    fill(outage);
    fill(note, listing.hidden && h("p.empty", t("noJobs")));
    updateRows(listing.tBodies[0], page.jobs, (job) => cells(job, on, chosen.batch));
  }

  function onJob() {
    fill(refusal);
    refresh();
  }

  signal.addEventListener("abort", stop);
  listing.hidden = true;
  refresh();
  return [
    filterBar(chosen, Object.keys(operations), () => turn([""])),
    outage,
    refusal,
    h("div.card", listing, note),
    h("div.actions", newer, older),
  ];
}

/** A page of the API may be short, and the console's own pictures of pages are left out. */
async function readPage(query, after, signal) {
  const jobs = [];
  do {
    const page = await call("GET", `jobs?${new URLSearchParams({ ...query, after })}`, { signal });
    jobs.push(...page.jobs.filter((job) => !isConsolePreview(job)));
    after = page.next;
  } while (after && jobs.length < ENOUGH_ROWS);
  return { jobs, next: after };
}

/** A row that has not changed is left alone, with the focus or the selected text in it. */
function updateRows(body, jobs, cellsOf) {
  const ids = new Set(jobs.map((job) => job.id));
  for (const row of [...body.rows]) if (!ids.has(row.dataset.id)) row.remove();
  const rows = new Map(Array.from(body.rows, (row) => [row.dataset.id, row]));
  jobs.forEach((job, index) => {
    const row = rows.get(job.id) ?? h("tr", { "data-id": job.id });
    if (body.rows[index] !== row) body.insertBefore(row, body.rows[index] ?? null);
    const version = JSON.stringify(job);
    if (row.version !== version) parts.keepingFocus(row, () => fill(row, cellsOf(job)));
    row.version = version;
  });
}

function cells(job, on, shownBatch) {
  const { error, warnings } = job;
  const batchLink = h("a.batch", { href: parts.batchLink(job.batch) }, t("batch"));
  const contents = {
    file: [
      h("a", { href: parts.jobLink(job) }, parts.fileName(job)),
      h("small.id", job.id),
      job.batch && !shownBatch && h("small", batchLink),
      error && h("small.error", named("error", error.code), " ", h("code", error.code)),
    ],
    operation: named("operation", job.operation),
    state: [
      parts.stateBadge(job),
      isOpen(job) && job.progress.total > 0 && parts.jobProgress(job),
      warnings.length > 0 && h("small", t("warningCount", { count: warnings.length })),
    ],
    attempts: parts.attemptsOf(job),
    callback: parts.callbackBadge(job),
    created: h("time", { datetime: job.created_at }, formatTime(job.created_at)),
    action: h("div.actions", jobActions(job, on)),
  };
  return COLUMNS.map((name) => h(`td.${name}-cell`, { "data-label": t(name) }, contents[name]));
}
