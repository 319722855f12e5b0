// Pictures of pages, made a few at a time by the `preview` operation as they are looked at.

import { ApiError, call, callPatiently, isOpen, jobPath, newJobId } from "../api.js";
import { outputJson, outputPicture } from "../api.js";
import { extensionOf, isOffice } from "../formats.js";
import { sha256 } from "../sha256.js";

const PAGES_PER_JOB = 6;
const OFFICE_PAGES_PER_JOB = 18; // each job lays the whole file out again
const METADATA = { console: "preview" };
const WAIT_SECONDS = 30;

/** By source. A job never shows its password again, and the console keeps none past a reload. */
export const passwords = new Map();

export const isConsolePreview = (job) => job.metadata.console === METADATA.console;

export class Previews {
  #jobs = new Map();
  #queue = Promise.resolve();
  #failed = false;

  /** `source` is the job's own, or one of its outputs. */
  constructor({ job, engines, signal }, source) {
    Object.assign(this, { job, engines, source, signal });
    this.pagesPerJob = isOffice(extensionOf(source)) ? OFFICE_PAGES_PER_JOB : PAGES_PER_JOB;
  }

  usePassword(password) {
    passwords.set(this.job.source, password);
  }

  /** The file's hash, the shape of every page, and whether its format can be drawn. */
  listing(number = 1) {
    return this.#read(number, async (job) => {
      job.listing ??= await outputJson(job, "pages.json", this.signal);
      return { ...job.listing, isDrawn: !job.warnings.some(({ code }) => code === "not_drawn") };
    });
  }

  /** Null for a page that has no picture, such as a damaged one. */
  picture(number) {
    const name = `pages/${number}.jpg`;
    return this.#read(number, (job) =>
      name in job.outputs ? outputPicture(job, name, this.signal) : null,
    );
  }

  /** Whether only a part of this sheet is in its picture. */
  async isPartial(number) {
    const { warnings } = await this.#jobFor(this.#firstOf(number));
    return warnings.some(({ code, page }) => code === "partly_drawn" && page === number);
  }

  /** Files that have been removed from the store are made again. */
  async #read(number, read) {
    const first = this.#firstOf(number);
    const made = this.#jobFor(first);
    const job = await made;
    try {
      return await read(job);
    } catch (error) {
      if (error.code !== "not_found") throw error;
    }
    this.#failed = true;
    if (this.#jobs.get(first) === made) this.#jobs.delete(first);
    return read(await this.#jobFor(first));
  }

  #firstOf(number) {
    return number - ((number - 1) % this.pagesPerJob);
  }

  /** One job at a time, so that a reader takes no more than one place in the sync lane. */
  #jobFor(first) {
    if (!this.#jobs.has(first)) {
      const made = this.#queue.then(() => this.#run(`${first}-${first + this.pagesPerJob - 1}`));
      this.#jobs.set(first, made);
      this.#queue = made.catch(() => {
        this.#failed = true;
        this.#jobs.delete(first);
      });
    }
    return this.#jobs.get(first);
  }

  async #run(pages) {
    const { signal, source } = this;
    const password = passwords.get(this.job.source);
    // The same id finds the pictures of an earlier visit, but would find its failure too.
    const facts = [this.job.id, this.job.finished_at, source, pages, this.engines.libreoffice];
    const name = new Blob([JSON.stringify(facts)]);
    const id = password || this.#failed ? newJobId() : (await sha256(name)).slice(0, 24);
    const options = { pages, password, hidden_sheets: this.job.options.hidden_sheets };
    const task = { operation: "preview", source, options, metadata: METADATA };
    let job = await call("POST", "convert", { json: { id: `preview-${id}`, ...task }, signal });
    while (isOpen(job)) {
      job = await callPatiently("GET", `${jobPath(job.id)}?wait=${WAIT_SECONDS}`, { signal });
    }
    if (job.state === "succeeded") return job;
    throw new ApiError({ code: job.error?.code ?? "conflict", detail: job.error?.message });
  }
}
