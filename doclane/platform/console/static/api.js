// Calls to the public API. Paths are relative, so that a proxy may serve it under a prefix.

const SAVED_KEY = "doclane.key";
const RETRY_SECONDS = [0.5, 1, 2, 4, 8];

export class ApiError extends Error {
  constructor({ code, detail, retryable = false }) {
    super(detail);
    Object.assign(this, { code, retryable });
  }
}

export const hasKey = () => sessionStorage.getItem(SAVED_KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(SAVED_KEY, key);
export const forgetKey = () => sessionStorage.removeItem(SAVED_KEY);
export const isOpen = (job) => job.state === "pending" || job.state === "running";
export const jobPath = (id) => `jobs/${encodeURIComponent(id)}`;
export const batchPath = (id) => `batches/${encodeURIComponent(id)}`;

export async function send(method, path, { json, body, signal } = {}) {
  const headers = {};
  if (hasKey()) headers.Authorization = `Bearer ${sessionStorage.getItem(SAVED_KEY)}`;
  if (json) headers["Content-Type"] = "application/json";
  let response;
  try {
    body ??= JSON.stringify(json);
    response = await fetch(`v1/${path}`, { method, headers, body, signal, cache: "no-store" });
  } catch {
    signal?.throwIfAborted();
    // A refusal that comes before a large body is sent may show only as a broken connection.
    if (body instanceof Blob) await send("GET", "capabilities", { signal });
    throw new ApiError({ code: "unreachable", retryable: true });
  }
  if (response.ok) return response;
  if (response.status === 401) {
    dispatchEvent(new Event("unauthorized"));
    throw new ApiError({ code: "unauthorized" });
  }
  const problem = await response.json().catch(() => null);
  if (problem?.code) throw new ApiError(problem);
  // A proxy answered in the service's place.
  const { status } = response;
  const code = status === 413 ? "too_large" : "unreachable";
  throw new ApiError({ code, detail: `HTTP ${status}`, retryable: status >= 500 });
}

export async function call(method, path, request) {
  return (await send(method, path, request)).json();
}

/** For a call that is safe to repeat: it rides out a restart or a short outage. */
export async function callPatiently(method, path, request = {}) {
  for (const seconds of RETRY_SECONDS) {
    try {
      return await call(method, path, request);
    } catch (error) {
      if (!error.retryable) throw error;
    }
    await sleep(seconds, request.signal);
  }
  return call(method, path, request);
}

export function output(job, name, signal) {
  const path = name.split("/").map(encodeURIComponent).join("/");
  return send("GET", `${jobPath(job.id)}/files/${path}`, { signal });
}

export async function outputJson(job, name, signal) {
  return (await output(job, name, signal)).json();
}

/** A data URL has no origin, so not even an SVG that is opened in its own tab can reach the key. */
export async function outputPicture(job, name, signal) {
  const blob = await (await output(job, name, signal)).blob();
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/** `crypto.randomUUID` does not exist on plain HTTP. */
export function newJobId() {
  return hex(crypto.getRandomValues(new Uint32Array(3)));
}

export function hex(words) {
  return Array.from(words, (word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

export async function sleep(seconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  signal?.throwIfAborted();
}
