openapi: 3.1.0
info:
  title: Doclane
  version: 0.1.0
  summary: Turns documents in an object store into Markdown, typed elements and more.
  license: { name: Apache-2.0, identifier: Apache-2.0 }
  description: >-
    Every error is an RFC 9457 problem with a stable `code`. Any route under /v1 may answer 401,
    403, 429 or 503. After `store_unavailable` the outcome is unknown: repeat with the same id.
    A `traceparent` header is carried through to the callback.
security:
  - bearer: []
  - {}
paths:
  /v1/convert:
    post:
      operationId: convert
      summary: The sync lane. Answers within 3 s of the request's last byte.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Task" }
          multipart/form-data:
            schema:
              type: object
              required: [file]
              additionalProperties: false
              properties:
                file: { type: string, format: binary, description: Up to 32 MB. }
                task: { type: string, description: "A task as JSON, without `source`." }
      responses:
        "200":
          description: "The succeeded job with `markdown`, or with `Accept: text/markdown` that alone."
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Job" }
            text/markdown:
              schema: { type: string }
        "202": { $ref: "#/components/responses/Accepted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/jobs:
    post:
      operationId: submitJob
      summary: The async lane.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Task" }
      responses:
        "200": { $ref: "#/components/responses/Job" }
        "202": { $ref: "#/components/responses/Accepted" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listJobs
      summary: The caller's jobs, newest first.
      description: >-
        A job must match every filter. Any `metadata.KEY=VALUE` is one too: the value at that key of
        `metadata` must be this string, or be written so in JSON.
      parameters:
        - { name: state, in: query, schema: { $ref: "#/components/schemas/State" } }
        - { name: operation, in: query, schema: { type: string } }
        - { name: error, in: query, description: The code of a failed job's error., schema: { $ref: "#/components/schemas/Code" } }
        - { name: since, in: query, description: Made at this time or later., schema: { type: string, format: date-time } }
        - { name: batch, in: query, description: The id of a batch., schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 50 } }
        - { name: after, in: query, description: The `next` of the page before., schema: { type: string } }
      responses:
        "200":
          description: A page. It may be short, or empty, and still have a `next`.
          content:
            application/json:
              schema:
                type: object
                required: [jobs, next]
                properties:
                  jobs: { type: array, items: { $ref: "#/components/schemas/Job" } }
                  next: { type: [string, "null"] }
        default: { $ref: "#/components/responses/Problem" }
  /v1/jobs/{id}:
    parameters:
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJob
      summary: One job.
      parameters:
        - name: wait
          in: query
          description: Hold the request until the job is final, for up to this many seconds (300 at most).
          schema: { type: number, minimum: 0 }
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteJob
      summary: Forget a final job, a file sent with it, and what the cache holds of its document.
      parameters:
        - name: erase
          in: query
          description: Also remove every file that any of its attempts wrote, with old versions.
          schema: { type: boolean, default: false }
      responses:
        "204": { description: Forgotten. A callback that is owed is still delivered. }
        default: { $ref: "#/components/responses/Problem" }
  /v1/jobs/{id}/files/{name}:
    get:
      operationId: getJobFile
      summary: One output of a succeeded job.
      parameters:
        - $ref: "#/components/parameters/JobId"
        - { name: name, in: path, required: true, description: A key of `outputs`., schema: { type: string } }
      responses:
        "200":
          description: The file.
          content:
            "*/*": {}
        default: { $ref: "#/components/responses/Problem" }
  /v1/jobs/{id}/files.zip:
    get:
      operationId: getJobFiles
      summary: Every output of a succeeded job, in one ZIP.
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200":
          description: The ZIP. It breaks off if an output has been removed from the store.
          content:
            application/zip: {}
        default: { $ref: "#/components/responses/Problem" }
  /v1/jobs/{id}/source:
    get:
      operationId: getJobSource
      summary: The file that a succeeded job read, while the store has it unchanged.
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200":
          description: The file.
          content:
            "*/*": {}
        default: { $ref: "#/components/responses/Problem" }
  /v1/jobs/{id}/cancel:
    post:
      operationId: cancelJob
      summary: Stop a pending or running job.
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/jobs/{id}/retry:
    post:
      operationId: retryJob
      summary: Run a failed or canceled job again, or resend a succeeded job's given-up callback.
      parameters:
        - $ref: "#/components/parameters/JobId"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                password: { type: [string, "null"], maxLength: 1024, description: A final job has dropped its own. }
                source: { type: [string, "null"], description: "The job's URL with a query, if it ended before that was fetched." }
      responses:
        "202": { $ref: "#/components/responses/Accepted" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/batches:
    post:
      operationId: submitBatch
      summary: One job for each file of a list or a folder, written to DESTINATION/NAME/.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/BatchTask" }
      responses:
        "200": { $ref: "#/components/responses/Batch" }
        "202": { $ref: "#/components/responses/Batch" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/batches/{id}:
    parameters:
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getBatch
      summary: One batch, with its counts. `GET /v1/jobs?batch=` lists its jobs.
      parameters:
        - name: wait
          in: query
          description: Hold the request until the batch is final, for up to this many seconds (300 at most).
          schema: { type: number, minimum: 0 }
      responses:
        "200": { $ref: "#/components/responses/Batch" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteBatch
      summary: Forget a final batch and its jobs. After a 202 that goes on until the batch is not found.
      parameters:
        - name: erase
          in: query
          description: Erase each job, with every file that it wrote.
          schema: { type: boolean, default: false }
      responses:
        "202": { $ref: "#/components/responses/Batch" }
        "204": { description: Forgotten. }
        default: { $ref: "#/components/responses/Problem" }
  /v1/batches/{id}/cancel:
    post:
      operationId: cancelBatch
      summary: Stop its jobs, and make no more. 202 if some are still stopping.
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200": { $ref: "#/components/responses/Batch" }
        "202": { $ref: "#/components/responses/Batch" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/embeddings:
    post:
      operationId: createEmbeddings
      summary: OpenAI's embeddings API, from the model that `embed` uses. No job, and nothing stored.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [input]
              additionalProperties: false
              properties:
                input:
                  anyOf:
                    - &text { type: string, minLength: 1, maxLength: 100000 }
                    - { type: array, minItems: 1, maxItems: 2048, items: *text }
                model: { type: [string, "null"], description: Ignored. The reply names the model. }
                encoding_format: { enum: [float, base64, null], default: float }
                dimensions: { type: [integer, "null"], minimum: 1, description: Refused unless it is the model's. }
                user: { type: [string, "null"], description: Ignored. }
                input_type: { enum: [query, passage], default: query }
      responses:
        "200":
          description: A vector of length 1 for each text, in order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Embeddings" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/uploads:
    post:
      operationId: declareUpload
      summary: Start or resume an upload. Bytes that the caller has stored before complete at once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, size]
              anyOf: [{ required: [sha256] }, { required: [md5] }]
              additionalProperties: false
              properties:
                name: { type: string, minLength: 1, maxLength: 1024 }
                size: { type: integer, minimum: 1 }
                sha256: { type: [string, "null"], pattern: "^[0-9a-fA-F]{64}$" }
                md5: { type: [string, "null"], pattern: "^[0-9a-fA-F]{32}$" }
      responses:
        "200": { $ref: "#/components/responses/Upload" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/uploads/{id}:
    get:
      operationId: getUpload
      summary: The upload, with the parts received.
      parameters:
        - $ref: "#/components/parameters/UploadId"
      responses:
        "200": { $ref: "#/components/responses/Upload" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteUpload
      summary: Abandon an upload, or erase its file and what the cache holds of it.
      parameters:
        - $ref: "#/components/parameters/UploadId"
      responses:
        "204": { description: Erased. }
        default: { $ref: "#/components/responses/Problem" }
  /v1/uploads/{id}/parts/{n}:
    put:
      operationId: putUploadPart
      summary: One part, in any order and any number of times. All but the last have `part_size` bytes.
      parameters:
        - $ref: "#/components/parameters/UploadId"
        - { name: n, in: path, required: true, schema: { type: integer, minimum: 1 } }
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: { type: string, format: binary }
      responses:
        "200":
          description: The part is stored.
          content:
            application/json:
              schema: { type: object, properties: { part: { type: integer }, size: { type: integer } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/uploads/{id}/complete:
    post:
      operationId: completeUpload
      summary: Check the size and hash, and set `source`. After a 202, poll until it is not `verifying`.
      parameters:
        - $ref: "#/components/parameters/UploadId"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                task: { anyOf: [{ $ref: "#/components/schemas/UploadTask" }, { type: "null" }] }
      responses:
        "200": { $ref: "#/components/responses/Upload" }
        "202": { $ref: "#/components/responses/Upload" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/capabilities:
    get:
      operationId: getCapabilities
      summary: Formats, operations with their options, engines present, and limits.
      responses:
        "200":
          description: What this service can do for the caller.
          content:
            application/json:
              schema:
                type: object
                required: [version, formats, operations, engines, limits]
                properties:
                  version: { type: string }
                  formats: { type: array, items: { type: string } }
                  operations:
                    type: object
                    additionalProperties:
                      type: object
                      properties:
                        summary: { type: string }
                        options: { type: object, additionalProperties: true, description: A JSON Schema. }
                        engines: { type: array, items: { type: string }, description: Those it cannot run without. }
                        inputs: { type: array, items: { type: string }, description: Options that name a file in the store. }
                  engines: { type: object, additionalProperties: { type: boolean } }
                  limits: { type: object, additionalProperties: { type: [number, "null"] } }
        default: { $ref: "#/components/responses/Problem" }
  /process:
    put:
      operationId: openWebUiProcess
      summary: Open WebUI's external loader. Like all drop-in routes, it waits for the result.
      security: &dropin [{ bearer: [] }, { basic: [] }, { unstructured: [] }, { docling: [] }, {}]
      parameters:
        - { name: X-Filename, in: header, description: Percent-encoded., schema: { type: string } }
      requestBody: &file
        required: true
        content: { "*/*": {} }
      responses:
        "200":
          description: The Markdown of each page.
          content:
            application/json:
              schema:
                type: array
                minItems: 1
                items:
                  type: object
                  required: [page_content, metadata]
                  properties: { page_content: { type: string }, metadata: { type: object, additionalProperties: true } }
        default: { $ref: "#/components/responses/Problem" }
  /tika:
    get:
      operationId: tikaGreeting
      summary: Tells Tika's clients that the server is up.
      security: []
      responses:
        "200": { description: A line of text., content: { text/plain: {} } }
    put:
      operationId: tika
      summary: Tika's text, XHTML or JSON, as `Accept` asks.
      security: *dropin
      requestBody: *file
      responses:
        "200":
          description: The content.
          content: { text/plain: {}, text/html: {}, text/xml: {}, application/json: {} }
        default: &tikaError
          description: An error, without a body.
          headers:
            Doclane-Error: { description: "Its code and detail, percent-encoded.", schema: { type: string } }
  /tika/text:
    put:
      operationId: tikaText
      summary: Tika's JSON, with plain text in `X-TIKA:content`.
      security: *dropin
      requestBody: *file
      responses:
        "200":
          description: The content.
          content: { application/json: {}, text/plain: {} }
        default: *tikaError
  /tika/json/text:
    put:
      operationId: tikaJsonText
      summary: Tika 4's JSON, with plain text in `tk:content`.
      security: *dropin
      requestBody: *file
      responses:
        "200":
          description: The content.
          content: { application/json: {} }
        default: *tikaError
  /tika/md:
    put:
      operationId: tikaMarkdown
      summary: Tika 4's bare Markdown.
      security: *dropin
      requestBody: *file
      responses:
        "200": { description: The content., content: { text/markdown: {} } }
        default: *tikaError
  /tika/html:
    put:
      operationId: tikaHtml
      summary: Tika 4's bare HTML.
      security: *dropin
      requestBody: *file
      responses:
        "200": { description: The content., content: { text/html: {} } }
        default: *tikaError
  /tika/xml:
    put:
      operationId: tikaXml
      summary: Tika 4's bare XHTML.
      security: *dropin
      requestBody: *file
      responses:
        "200": { description: The content., content: { text/xml: {} } }
        default: *tikaError
  /tika/json:
    put:
      operationId: tikaJson
      summary: The same as /tika/json/md.
      security: *dropin
      requestBody: *file
      responses:
        "200": { description: The content., content: { application/json: {} } }
        default: *tikaError
  /tika/json/md:
    put:
      operationId: tikaJsonMd
      summary: Tika 4's JSON, with Markdown in `tk:content`.
      security: *dropin
      requestBody: *file
      responses:
        "200": { description: The content., content: { application/json: {} } }
        default: *tikaError
  /tika/json/markdown:
    put:
      operationId: tikaJsonMarkdown
      summary: The same as /tika/json/md.
      security: *dropin
      requestBody: *file
      responses:
        "200": { description: The content., content: { application/json: {} } }
        default: *tikaError
  /tika/json/html:
    put:
      operationId: tikaJsonHtml
      summary: The same as /tika/json/xml.
      security: *dropin
      requestBody: *file
      responses:
        "200": { description: The content., content: { application/json: {} } }
        default: *tikaError
  /tika/json/xml:
    put:
      operationId: tikaJsonXml
      summary: Tika 4's JSON, with XHTML in `tk:content`.
      security: *dropin
      requestBody: *file
      responses:
        "200": { description: The content., content: { application/json: {} } }
        default: *tikaError
  /rmeta:
    put:
      operationId: tikaRecords
      summary: The same as /rmeta/xml.
      security: *dropin
      requestBody: *file
      responses:
        "200":
          description: The content.
          content: { application/json: {} }
        default: *tikaError
  /rmeta/xml:
    put:
      operationId: tikaRecordsXml
      summary: A list of one Tika record, with XHTML.
      security: *dropin
      requestBody: *file
      responses:
        "200":
          description: The content.
          content: { application/json: {} }
        default: *tikaError
  /rmeta/text:
    put:
      operationId: tikaRecordsText
      summary: A list of one Tika record, with plain text.
      security: *dropin
      requestBody: *file
      responses:
        "200":
          description: The content.
          content: { application/json: {} }
        default: *tikaError
  /general/v0/general:
    post:
      operationId: unstructuredPartition
      summary: Unstructured's partition API. docs/drop-in.md lists the parameters that count.
      security: *dropin
      requestBody: &files
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [files]
              properties:
                files: { type: array, maxItems: 32, items: { type: string, format: binary } }
      responses:
        "200":
          description: The elements, or for several files a list of them for each.
          content: { application/json: { schema: { type: array } }, text/csv: {} }
        default:
          description: An error. Only one that a repeat may cure has a 5xx status.
          content:
            application/json:
              schema:
                type: object
                properties: { code: { $ref: "#/components/schemas/Code" }, detail: { type: string } }
  /general/docs:
    get:
      operationId: unstructuredGreeting
      summary: Asked by `unstructured-client` before it sends a PDF in pieces.
      security: []
      responses:
        "200": { description: A line of text., content: { text/plain: {} } }
  /healthcheck:
    get:
      operationId: unstructuredHealth
      summary: Asked by Dify before it saves its Unstructured settings.
      security: []
      responses:
        "200": { description: A JSON object., content: { application/json: {} } }
  /v1/convert/file:
    post:
      operationId: doclingConvertFile
      summary: docling-serve's conversion. docs/drop-in.md lists the options that count.
      security: *dropin
      requestBody: *files
      responses:
        "200": &converted { description: The result., content: { application/json: {}, application/zip: {} } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/convert/source:
    post:
      operationId: doclingConvertSource
      summary: The same, for files in base64 or at a URL.
      security: *dropin
      requestBody: &sources
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sources]
              properties:
                sources: { type: array, minItems: 1, maxItems: 32, items: { type: object } }
                options: { type: object }
                target: { type: object }
      responses:
        "200": *converted
        default: { $ref: "#/components/responses/Problem" }
  /v1/convert/file/async:
    post:
      operationId: doclingStartFile
      summary: Start a task of docling-serve's.
      security: *dropin
      requestBody: *files
      responses:
        "200": &taskStatus { description: The status of the task., content: { application/json: {} } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/convert/source/async:
    post:
      operationId: doclingStartSource
      summary: The same, for files in base64 or at a URL.
      security: *dropin
      requestBody: *sources
      responses:
        "200": *taskStatus
        default: { $ref: "#/components/responses/Problem" }
  /v1/status/poll/{id}:
    get:
      operationId: doclingPoll
      summary: The status of such a task.
      security: *dropin
      parameters:
        - $ref: "#/components/parameters/JobId"
        - { name: wait, in: query, description: Seconds to wait for its end., schema: { type: number, minimum: 0 } }
      responses:
        "200": *taskStatus
        default: { $ref: "#/components/responses/Problem" }
  /v1/result/{id}:
    get:
      operationId: doclingResult
      summary: The result of such a task.
      security: *dropin
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200": *converted
        default: { $ref: "#/components/responses/Problem" }
  /version:
    get:
      operationId: doclingVersion
      summary: Doclane's version, where docling-serve has its own.
      security: []
      responses:
        "200": { description: A JSON object., content: { application/json: {} } }
  /ready:
    get:
      operationId: doclingReadiness
      summary: The same as /readyz.
      security: []
      responses:
        "200": { description: A JSON object., content: { application/json: {} } }
  /file_parse:
    post:
      operationId: mineruParse
      summary: MinerU 3's conversion. docs/drop-in.md lists the fields that count.
      security: *dropin
      requestBody: *files
      responses:
        "200": *converted
        default: { $ref: "#/components/responses/Problem" }
  /tasks:
    post:
      operationId: mineruStart
      summary: Start a task of MinerU's.
      security: *dropin
      requestBody: *files
      responses:
        "202": *taskStatus
        default: { $ref: "#/components/responses/Problem" }
  /tasks/{id}:
    get:
      operationId: mineruStatus
      summary: The status of such a task.
      security: *dropin
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200": *taskStatus
        default: { $ref: "#/components/responses/Problem" }
  /tasks/{id}/result:
    get:
      operationId: mineruResult
      summary: The result of such a task, or its status while it runs (202) or if it has failed (409).
      security: *dropin
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200": *converted
        "202": *taskStatus
        "409": *taskStatus
        default: { $ref: "#/components/responses/Problem" }
  /health:
    get:
      operationId: mineruHealth
      summary: Asked by the clients of MinerU and docling-serve.
      security: []
      responses:
        "200": { description: A JSON object., content: { application/json: {} } }
  /.well-known/agent-card.json:
    get:
      operationId: agentCard
      summary: The A2A agent card. It needs the `a2a` extra.
      security: []
      responses:
        "200": { description: A JSON object., content: { application/json: {} } }
  /a2a:
    post:
      operationId: agentCall
      summary: A2A's JSON-RPC binding. It needs the `a2a` extra.
      requestBody: { required: true, content: { application/json: { schema: { type: object } } } }
      responses:
        "200": { description: A JSON-RPC reply or a stream of them., content: { application/json: {}, text/event-stream: {} } }
        default: { $ref: "#/components/responses/Problem" }
  /healthz:
    get:
      operationId: getHealth
      summary: The process is alive.
      security: []
      responses:
        "200":
          description: Alive.
          content:
            application/json:
              schema: { type: object, properties: { status: { const: ok } } }
  /readyz:
    get:
      operationId: getReadiness
      summary: The process can do its work.
      security: []
      responses:
        "200": { $ref: "#/components/responses/Readiness" }
        "503": { $ref: "#/components/responses/Readiness" }
  /metrics:
    get:
      operationId: getMetrics
      summary: Prometheus metrics.
      security: []
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: { type: string }
  /openapi.yaml:
    get:
      operationId: getSpecification
      summary: This specification.
      security: []
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml: {}
  /openapi.json:
    get:
      operationId: getSpecificationAsJson
      summary: This specification, as JSON.
      security: []
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/json: {}
  /docs:
    get:
      operationId: getReference
      summary: This specification, as a page to read.
      security: []
      responses:
        "200":
          description: A page that loads nothing else.
          content:
            text/html: {}
webhooks:
  callback:
    post:
      summary: Sent to a task's `callback_url`, at least once, for three days until a 2xx.
      parameters: &signature
        - { name: webhook-id, in: header, required: true, description: The same on every try of one run., schema: { type: string } }
        - { name: webhook-timestamp, in: header, required: true, schema: { type: string } }
        - { name: webhook-signature, in: header, required: true, description: As in Standard Webhooks., schema: { type: string } }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Event" }
      responses:
        2XX: { description: Delivered. }
        "410": { description: Give up at once. }
  claim:
    post:
      summary: Sent to `DOCLANE_CLAIM_URL` by each sweep.
      parameters: *signature
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Claim" }
      responses:
        "200":
          description: Tasks moved atomically from pending to running. Each needs `id` and `callback_url`.
          content:
            application/json:
              schema:
                type: object
                required: [tasks]
                properties:
                  tasks: { type: array, items: { $ref: "#/components/schemas/Task" } }
components:
  securitySchemes:
    bearer: { type: http, scheme: bearer }
    basic: { type: http, scheme: basic, description: The key is the password. Drop-in routes only. }
    unstructured: { type: apiKey, in: header, name: unstructured-api-key }
    docling: { type: apiKey, in: header, name: X-Api-Key }
  parameters:
    JobId: { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/Id" } }
    UploadId: { name: id, in: path, required: true, schema: { type: string, pattern: "^[0-9a-f]{32}$" } }
  responses:
    Upload:
      description: The upload.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Upload" }
    Job:
      description: The job.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Job" }
    Batch:
      description: The batch.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Batch" }
    Accepted:
      description: The job is durable. Poll it, or wait for its callback.
      headers:
        Location: { schema: { type: string } }
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Job" }
    Problem:
      description: An error.
      headers:
        Retry-After: { description: With `overloaded` and `store_unavailable`., schema: { type: integer } }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Readiness:
      description: "`degraded` means that the broker is down: jobs are accepted, and wait."
      content:
        application/json:
          schema:
            type: object
            required: [status, checks]
            properties:
              status: { enum: [ok, degraded, unavailable] }
              checks: { type: object, additionalProperties: { type: boolean } }
  schemas:
    # Begin generated options
    ConvertOptions:
      type: object
      properties:
        ocr: {"description": "Read pages by OCR: where they have no usable text, always, or never. By default `\"auto\"`.", "enum": ["auto", "always", "never"], "type": "string"}
        ocr_engine: {"description": "What reads scans; vlm is the vision model. By default `\"rapidocr\"`.", "enum": ["rapidocr", "paddleocr", "vlm"], "type": "string"}
        ocr_fast: {"description": "Read scans in half the time, a little less well. By default `false`.", "type": "boolean"}
        ocr_threshold: {"description": "A page or table read with less confidence goes to the vision model. By default `0.9`.", "maximum": 1, "minimum": 0, "type": "number"}
        ocr_images: {"description": "Read the text in a document's pictures. By default `false`.", "type": "boolean"}
        describe_images: {"description": "Describe pictures with the vision model. By default `false`.", "type": "boolean"}
        control_points: {"anyOf": [{"items": {"$ref": "#/components/schemas/ControlPoint"}, "type": "array"}, {"type": "null"}], "description": "Map an image to the ground: 3 or more of {\"pixel\": [x, y], \"ground\": [x, y]}."}
        pages: {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "The pages to read, such as 1-3,7,10-."}
        paginate: {"description": "Lay a Word file out as document.pdf, and give its pages and boxes. By default `false`.", "type": "boolean"}
        password: {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "Opens an encrypted file."}
        images: {"description": "Write pictures to assets/. By default `true`.", "type": "boolean"}
        attachments: {"description": "Convert attachments and the files in a ZIP; if false, only list them. By default `true`.", "type": "boolean"}
        hidden_sheets: {"description": "Include a workbook's hidden sheets. By default `false`.", "type": "boolean"}
        encoding: {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "A text file's encoding; detected by default."}
        delimiter: {"anyOf": [{"maxLength": 1, "minLength": 1, "type": "string"}, {"type": "null"}], "description": "A CSV file's separator; detected by default."}
    ExportOptions:
      allOf: [{ $ref: "#/components/schemas/ConvertOptions" }]
      required: ["to"]
      type: object
      properties:
        with_document: {"description": "Also write all that convert writes. By default `false`.", "type": "boolean"}
        to: {"description": "The format to write.", "enum": ["pdf", "docx", "xlsx", "html"], "examples": ["docx"], "type": "string"}
    TranslateOptions:
      allOf: [{ $ref: "#/components/schemas/ConvertOptions" }]
      required: ["to"]
      type: object
      properties:
        with_document: {"description": "Also write all that convert writes. By default `false`.", "type": "boolean"}
        to: {"description": "The language to translate into, such as zh, en or de.", "examples": ["zh"], "type": "string"}
        source_language: {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "The language to translate from; detected by default."}
        glossary: {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "A CSV or xlsx file of terms and their translations."}
        bilingual: {"description": "How bilingual.pdf pairs each page with its translation. By default `\"side_by_side\"`.", "enum": ["side_by_side", "alternate"], "type": "string"}
    ChunkOptions:
      allOf: [{ $ref: "#/components/schemas/ConvertOptions" }]
      type: object
      properties:
        with_document: {"description": "Also write all that convert writes. By default `false`.", "type": "boolean"}
        strategy: {"description": "How to choose where chunks end. By default `\"auto\"`.", "enum": ["auto", "structure", "recursive", "semantic", "llm"], "type": "string"}
        max_chars: {"description": "The most characters in a child, with any repeated heading or table header. By default `800`.", "maximum": 100000, "minimum": 20, "type": "integer"}
        min_chars: {"description": "Text shorter than this joins a neighbour under the same parent heading. By default `50`.", "maximum": 100000, "minimum": 0, "type": "integer"}
        overlap_chars: {"anyOf": [{"minimum": 0, "type": "integer"}, {"type": "null"}], "description": "The most characters that a child repeats of the one before."}
        parent_chars: {"anyOf": [{"maximum": 1000000, "minimum": 20, "type": "integer"}, {"type": "null"}], "description": "The most characters in a parent."}
        max_tokens: {"anyOf": [{"minimum": 16, "type": "integer"}, {"type": "null"}], "description": "The most tokens in a child, as the embedding model counts them."}
    EmbedOptions:
      allOf: [{ $ref: "#/components/schemas/ConvertOptions" }]
      type: object
      properties:
        with_document: {"description": "Also write all that convert writes. By default `false`.", "type": "boolean"}
        strategy: {"description": "How to choose where chunks end. By default `\"auto\"`.", "enum": ["auto", "structure", "recursive", "semantic", "llm"], "type": "string"}
        max_chars: {"description": "The most characters in a child, with any repeated heading or table header. By default `800`.", "maximum": 100000, "minimum": 20, "type": "integer"}
        min_chars: {"description": "Text shorter than this joins a neighbour under the same parent heading. By default `50`.", "maximum": 100000, "minimum": 0, "type": "integer"}
        overlap_chars: {"anyOf": [{"minimum": 0, "type": "integer"}, {"type": "null"}], "description": "The most characters that a child repeats of the one before."}
        parent_chars: {"anyOf": [{"maximum": 1000000, "minimum": 20, "type": "integer"}, {"type": "null"}], "description": "The most characters in a parent."}
        max_tokens: {"anyOf": [{"minimum": 16, "type": "integer"}, {"type": "null"}], "description": "The most tokens in a child, as the embedding model counts them."}
        query: {"description": "Embed the text as a search query, not as a passage. By default `false`.", "type": "boolean"}
    SummarizeOptions:
      allOf: [{ $ref: "#/components/schemas/ConvertOptions" }]
      type: object
      properties:
        with_document: {"description": "Also write all that convert writes. By default `false`.", "type": "boolean"}
        strategy: {"description": "How to choose where chunks end. By default `\"auto\"`.", "enum": ["auto", "structure", "recursive", "semantic", "llm"], "type": "string"}
        max_chars: {"description": "The most characters in a child, with any repeated heading or table header. By default `800`.", "maximum": 100000, "minimum": 20, "type": "integer"}
        min_chars: {"description": "Text shorter than this joins a neighbour under the same parent heading. By default `0`.", "maximum": 100000, "minimum": 0, "type": "integer"}
        overlap_chars: {"anyOf": [{"minimum": 0, "type": "integer"}, {"type": "null"}], "description": "The most characters that a child repeats of the one before."}
        parent_chars: {"anyOf": [{"maximum": 1000000, "minimum": 20, "type": "integer"}, {"type": "null"}], "description": "The most characters in a parent."}
        max_tokens: {"anyOf": [{"minimum": 16, "type": "integer"}, {"type": "null"}], "description": "The most tokens in a child, as the embedding model counts them."}
    GraphOptions:
      allOf: [{ $ref: "#/components/schemas/ConvertOptions" }]
      type: object
      properties:
        with_document: {"description": "Also write all that convert writes. By default `false`.", "type": "boolean"}
        strategy: {"description": "How to choose where chunks end. By default `\"auto\"`.", "enum": ["auto", "structure", "recursive", "semantic", "llm"], "type": "string"}
        max_chars: {"description": "The most characters in a child, with any repeated heading or table header. By default `800`.", "maximum": 100000, "minimum": 20, "type": "integer"}
        min_chars: {"description": "Text shorter than this joins a neighbour under the same parent heading. By default `50`.", "maximum": 100000, "minimum": 0, "type": "integer"}
        overlap_chars: {"anyOf": [{"minimum": 0, "type": "integer"}, {"type": "null"}], "description": "The most characters that a child repeats of the one before."}
        parent_chars: {"anyOf": [{"maximum": 1000000, "minimum": 20, "type": "integer"}, {"type": "null"}], "description": "The most characters in a parent."}
        max_tokens: {"anyOf": [{"minimum": 16, "type": "integer"}, {"type": "null"}], "description": "The most tokens in a child, as the embedding model counts them."}
    ExtractOptions:
      allOf: [{ $ref: "#/components/schemas/ConvertOptions" }]
      required: ["fields"]
      type: object
      properties:
        with_document: {"description": "Also write all that convert writes. By default `false`.", "type": "boolean"}
        fields: {"additionalProperties": true, "description": "A JSON Schema of the object to fill in.", "examples": [{"properties": {"total": {"type": "number"}}, "type": "object"}], "type": "object"}
    PreviewOptions:
      allOf: [{ $ref: "#/components/schemas/ConvertOptions" }]
    ControlPoint: {"additionalProperties": false, "description": "A pixel of an image, and the place on the ground that it shows.", "properties": {"pixel": {"description": "x and y from the image's top left.", "maxItems": 2, "minItems": 2, "prefixItems": [{"maximum": 1000000000000.0, "minimum": -1000000000000.0, "type": "number"}, {"maximum": 1000000000000.0, "minimum": -1000000000000.0, "type": "number"}], "title": "Pixel", "type": "array"}, "ground": {"description": "Easting or longitude comes first.", "maxItems": 2, "minItems": 2, "prefixItems": [{"maximum": 1000000000000.0, "minimum": -1000000000000.0, "type": "number"}, {"maximum": 1000000000000.0, "minimum": -1000000000000.0, "type": "number"}], "title": "Ground", "type": "array"}}, "required": ["pixel", "ground"], "title": "ControlPoint", "type": "object"}
    OperationWithOptions:
      description: Which options go with which operation.
      anyOf:
        - {"required": [], "properties": {"operation": {"const": "convert"}, "options": {"anyOf": [{"$ref": "#/components/schemas/ConvertOptions"}, {"type": "null"}]}}}
        - {"required": ["operation", "options"], "properties": {"operation": {"const": "export"}, "options": {"$ref": "#/components/schemas/ExportOptions"}}}
        - {"required": ["operation", "options"], "properties": {"operation": {"const": "translate"}, "options": {"$ref": "#/components/schemas/TranslateOptions"}}}
        - {"required": ["operation"], "properties": {"operation": {"const": "chunk"}, "options": {"anyOf": [{"$ref": "#/components/schemas/ChunkOptions"}, {"type": "null"}]}}}
        - {"required": ["operation"], "properties": {"operation": {"const": "embed"}, "options": {"anyOf": [{"$ref": "#/components/schemas/EmbedOptions"}, {"type": "null"}]}}}
        - {"required": ["operation"], "properties": {"operation": {"const": "summarize"}, "options": {"anyOf": [{"$ref": "#/components/schemas/SummarizeOptions"}, {"type": "null"}]}}}
        - {"required": ["operation"], "properties": {"operation": {"const": "graph"}, "options": {"anyOf": [{"$ref": "#/components/schemas/GraphOptions"}, {"type": "null"}]}}}
        - {"required": ["operation", "options"], "properties": {"operation": {"const": "extract"}, "options": {"$ref": "#/components/schemas/ExtractOptions"}}}
        - {"required": ["operation"], "properties": {"operation": {"const": "preview"}, "options": {"anyOf": [{"$ref": "#/components/schemas/PreviewOptions"}, {"type": "null"}]}}}
    # End generated options
    Id: { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}$" }
    State: { enum: [pending, running, succeeded, failed, canceled] }
    Code:
      enum: [invalid_task, source_not_found, unsupported_format, empty_file, corrupt_file,
        password_required, too_large, timeout, out_of_memory, engine_unavailable, source_changed,
        hash_mismatch, unauthorized, forbidden, not_found, conflict, overloaded, store_unavailable,
        service_unavailable, invalid_settings, worker_lost, internal_error]
    Task:
      type: object
      allOf: [{ $ref: "#/components/schemas/OperationWithOptions" }]
      required: [source]
      additionalProperties: false
      properties:
        id:
          description: The idempotency key. An equal task gives the same job, and any other gets 409.
          anyOf: [{ $ref: "#/components/schemas/Id" }, { type: "null" }]
        operation: { enum: [convert, export, translate, chunk, embed, summarize, graph, extract, preview], description: By default `convert`. }
        source: { type: string, minLength: 1, description: "A key in the store, s3://bucket/key, or a URL at an origin in SOURCE_ALLOW." }
        destination: { type: [string, "null"], description: By default results/ID/. }
        options: { description: "The operation's own: see OperationWithOptions." }
        callback_url: { type: [string, "null"] }
        metadata: { type: [object, "null"], additionalProperties: true, description: "Up to 4 kB, echoed and never read." }
    UploadTask:
      description: A task without `source`, to start on the file.
      type: object
      allOf: [{ $ref: "#/components/schemas/OperationWithOptions" }]
      additionalProperties: false
      properties:
        id: { $ref: "#/components/schemas/Task/properties/id" }
        operation: { $ref: "#/components/schemas/Task/properties/operation" }
        destination: { $ref: "#/components/schemas/Task/properties/destination" }
        options: { $ref: "#/components/schemas/Task/properties/options" }
        callback_url: { $ref: "#/components/schemas/Task/properties/callback_url" }
        metadata: { $ref: "#/components/schemas/Task/properties/metadata" }
    Job:
      type: object
      required: [id, operation, source, destination, options, callback_url, metadata, batch, state, run,
        attempts, progress, outputs, warnings, error, earlier_errors, cached, usage, callback,
        created_at, updated_at, started_at, finished_at]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        operation: { type: string }
        source: { type: string, description: A URL has lost its query. }
        destination: { type: string }
        options: { type: object, additionalProperties: true, description: Less any password. }
        callback_url: { type: [string, "null"] }
        metadata: { type: object, additionalProperties: true }
        batch: { type: [string, "null"], description: The id of the batch that made it. }
        state: { $ref: "#/components/schemas/State" }
        run: { type: integer, minimum: 1, description: Raised by a retry. Ignore a lower one than you have seen. }
        attempts: { type: integer, minimum: 0 }
        progress:
          type: object
          required: [stage, done, total]
          properties: { stage: { type: string }, done: { type: integer }, total: { type: integer } }
        outputs: { type: object, additionalProperties: { type: string }, description: File name to key. }
        warnings:
          type: array
          items:
            type: object
            required: [code, message, page]
            properties: { code: { type: string }, message: { type: string }, page: { type: [integer, "null"] } }
        error:
          anyOf: [{ $ref: "#/components/schemas/Error" }, { type: "null" }]
        earlier_errors:
          description: How the last five runs before this one failed, oldest first.
          type: array
          items:
            allOf: [{ $ref: "#/components/schemas/Error" }]
            required: [run]
            properties: { run: { type: integer } }
        cached: { type: boolean }
        usage:
          description: The work done by all its runs. What came from the cache counts nothing.
          type: object
          required: [pages, ocr_pages, cpu_seconds, input_tokens, output_tokens]
          properties:
            pages: { type: integer }
            ocr_pages: { type: integer }
            cpu_seconds: { type: number }
            input_tokens: { type: integer }
            output_tokens: { type: integer }
        callback:
          type: [object, "null"]
          required: [state, attempts]
          properties: { state: { enum: [pending, delivered, failed] }, attempts: { type: integer } }
        created_at: { type: string, format: date-time }
        updated_at: { type: string, format: date-time }
        started_at: { type: [string, "null"], format: date-time }
        finished_at: { type: [string, "null"], format: date-time }
        markdown: { type: string, description: Only in a 200 from /v1/convert. }
        truncated: { const: true, description: Only in a callback whose lists were cut. }
    BatchTask:
      description: A task with either `sources` or `prefix` in place of `source`.
      type: object
      allOf: [{ $ref: "#/components/schemas/OperationWithOptions" }]
      anyOf: [{ required: [sources] }, { required: [prefix] }]
      additionalProperties: false
      properties:
        id: { $ref: "#/components/schemas/Task/properties/id" }
        operation: { $ref: "#/components/schemas/Task/properties/operation" }
        sources: { type: [array, "null"], minItems: 1, maxItems: 200000, items: { type: string, minLength: 1, maxLength: 1024 } }
        prefix: { type: [string, "null"], minLength: 1, maxLength: 1024, description: "A folder in the store, with those under it." }
        destination: { $ref: "#/components/schemas/Task/properties/destination" }
        options: { $ref: "#/components/schemas/Task/properties/options" }
        callback_url: { type: [string, "null"], description: Gets one `batch.finished`. The jobs call nothing back. }
        metadata: { $ref: "#/components/schemas/Task/properties/metadata" }
    Batch:
      type: object
      required: [id, operation, prefix, destination, options, callback_url, metadata, state, total,
        counts, error, created_at, updated_at, finished_at]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        operation: { type: string }
        prefix: { type: [string, "null"] }
        destination: { type: string }
        options: { type: object, additionalProperties: true, description: Less any password. }
        callback_url: { type: [string, "null"] }
        metadata: { type: object, additionalProperties: true }
        state: { enum: [running, finished, failed, canceled, deleting] }
        total: { type: [integer, "null"], description: Null while its prefix is being listed. }
        counts:
          description: Its files by the state of their jobs. One with no job yet is pending, or canceled.
          type: object
          required: [pending, running, succeeded, failed, canceled]
          additionalProperties: { type: integer }
        error:
          description: Why its prefix could not be listed. Only then has a batch failed.
          anyOf: [{ $ref: "#/components/schemas/Error" }, { type: "null" }]
        created_at: { type: string, format: date-time }
        updated_at: { type: string, format: date-time }
        finished_at: { type: [string, "null"], format: date-time }
    Upload:
      type: object
      required: [id, name, size, part_size, state, received, part_urls, source, job, error]
      properties:
        id: { type: string }
        name: { type: string }
        size: { type: integer }
        part_size: { type: integer }
        state: { enum: [open, verifying, complete] }
        received: { type: array, items: { type: integer } }
        part_urls:
          type: object
          additionalProperties: { type: string }
          description: On S3, where to PUT up to 256 missing parts for an hour, by number, with no key.
        source: { type: [string, "null"], description: "The key for tasks, once it is complete." }
        job:
          description: The job last started on it by `complete`.
          anyOf: [{ $ref: "#/components/schemas/Job" }, { type: "null" }]
        error:
          description: Why the last `complete` failed.
          anyOf: [{ $ref: "#/components/schemas/Error" }, { type: "null" }]
    Embeddings:
      type: object
      required: [object, data, model, usage]
      properties:
        object: { const: list }
        data:
          type: array
          items:
            type: object
            required: [object, index, embedding]
            properties:
              object: { const: embedding }
              index: { type: integer }
              embedding: { type: [array, string], items: { type: number }, description: As base64 it is little-endian float32. }
              embedded_in_parts: { const: true, description: Only for a text longer than the model reads. }
        model: { type: string }
        usage:
          type: object
          required: [prompt_tokens, total_tokens]
          properties: { prompt_tokens: { type: integer }, total_tokens: { type: integer } }
    Error:
      type: object
      required: [code, message, retryable]
      properties:
        code: { $ref: "#/components/schemas/Code" }
        message: { type: string }
        retryable: { type: boolean }
    Problem:
      type: object
      required: [type, title, status, code, detail, retryable]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        code: { $ref: "#/components/schemas/Code" }
        detail: { type: string, description: The cause and the cure. }
        retryable: { type: boolean, description: Whether the same request may succeed later. }
        job: { $ref: "#/components/schemas/Job" }
    Event:
      oneOf:
        - type: object
          required: [type, timestamp, data]
          properties:
            type: { enum: [job.succeeded, job.failed, job.canceled] }
            timestamp: { type: string, format: date-time }
            data: { $ref: "#/components/schemas/Job" }
        - type: object
          required: [type, timestamp, data]
          properties:
            type: { const: batch.finished }
            timestamp: { type: string, format: date-time }
            data: { $ref: "#/components/schemas/Batch" }
        - type: object
          required: [type, timestamp, data]
          properties:
            type: { const: task.rejected }
            timestamp: { type: string, format: date-time }
            data:
              type: object
              required: [id, metadata, error]
              properties:
                id: { type: string }
                metadata: { type: object, additionalProperties: true }
                error: { $ref: "#/components/schemas/Error" }
    Claim:
      type: object
      required: [worker, limit, older_than_seconds, operations, active, rejected]
      properties:
        worker: { type: string }
        limit: { type: integer, minimum: 1 }
        older_than_seconds: { type: number }
        operations: { type: array, items: { type: string } }
        active: { type: array, items: { type: string }, description: Ids of unfinished jobs. Do not offer these. }
        rejected:
          type: array
          description: Offers of the round before that were refused.
          items:
            type: object
            required: [id, error]
            properties: { id: {}, error: { $ref: "#/components/schemas/Error" } }
