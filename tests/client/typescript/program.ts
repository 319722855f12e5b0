// Compiled against the types that openapi-typescript makes from openapi.yaml, and then run.
import createClient from "openapi-fetch";
import type { components, paths } from "./doclane.js";

type Task = components["schemas"]["Task"];

export const accepted: Task[] = [
  { source: "a.pdf" },
  { source: "a.pdf", options: { ocr: "never" }, metadata: { user: 7, tags: ["a"] } },
  { source: "a.pdf", operation: "preview", options: { pages: "1" } },
  { source: "a.pdf", operation: "export", options: { to: "docx", ocr: "auto" } },
  { source: "a.pdf", operation: "embed", options: null, metadata: null },
  { source: "a.pdf", operation: "extract", options: { fields: { type: "object" } } },
];

export const refused: Task[] = [
  // @ts-expect-error: no such value
  { source: "a.pdf", options: { ocr: "sometimes" } },
  // @ts-expect-error: no such option
  { source: "a.pdf", operation: "chunk", options: { max_char: 500 } },
  // @ts-expect-error: an option of another operation
  { source: "a.pdf", operation: "convert", options: { max_chars: 500 } },
  // @ts-expect-error: `to` is required
  { source: "a.pdf", operation: "translate" },
];

export async function chunk(baseUrl: string, key: string, source: string) {
  const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${key}` } });
  const { data, error } = await api.POST("/v1/jobs", {
    body: { source, operation: "chunk", options: { max_chars: 500 }, metadata: { user: 7 } },
  });
  if (error) throw new Error(error.detail);
  const params = { path: { id: data.id }, query: { wait: 100 } };
  const job = (await api.GET("/v1/jobs/{id}", { params })).data;
  return [job?.state, job?.options.max_chars === 500, job?.metadata.user === 7];
}

export async function otherWaysToSendATask(api: ReturnType<typeof createClient<paths>>) {
  await api.POST("/v1/batches", {
    body: { prefix: "in/", operation: "embed", options: { with_document: true }, metadata: { a: 1 } },
  });
  await api.POST("/v1/batches", { body: { sources: ["a.pdf"] } });
  await api.POST("/v1/uploads/{id}/complete", {
    params: { path: { id: "0" } },
    body: { task: { operation: "translate", options: { to: "zh" }, metadata: { a: 1 } } },
  });
  await api.POST("/v1/embeddings", { body: { input: "tides" } });
}
