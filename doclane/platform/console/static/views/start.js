// Start a job on one file, or a batch on several or on a folder.

import { callPatiently, newJobId } from "../api.js";
import { passwords } from "../result/previews.js";
import { batchLink, jobLink } from "./job-parts.js";

/** Returns the address of what was started. */
export async function startWork(sources, task, signal) {
  const post = (path, files) =>
    callPatiently("POST", path, { json: { id: newJobId(), ...files, ...task }, signal });
  const [source] = sources;
  if (task.options.password) for (const key of sources) passwords.set(key, task.options.password);
  if (sources.length > 1) return batchLink((await post("batches", { sources })).id);
  if (source.endsWith("/")) return batchLink((await post("batches", { prefix: source })).id);
  return jobLink(await post("jobs", { source }));
}
