# The build adds a path for each operation, the routes of Quarkus REST, and the problems of every route.
openapi: 3.1.0
info:
  title: Warpline
  version: "1"
  description: >-
    Batched linear algebra, FFTs and reductions on GPUs.
    Any body may have the Content-Encoding gzip or deflate, and one with a general content type, such as text/plain, is known by its first bytes.
    An empty value in a query is a 400, so write none or [].
    A job whose estimated work is longer than WARPLINE_MAX_JOB_TIME (10 minutes) gets a 413, too-large, before it starts.
    A long job that times out, is deleted or loses its client stops within moments.
security: [{bearer: []}, {}]
paths:
  /v1/ops/{op}:
    post:
      operationId: runPipeline
      summary: Runs a saved pipeline, prepared:HASH or builtin:NAME. The query holds its parameters and the job's options.
      parameters:
        - {name: op, in: path, required: true, schema: {type: string}}
        - {name: parameters, in: query, style: form, explode: true, schema: {type: object, additionalProperties: {type: string}}}
        - {$ref: "#/components/parameters/Prefer"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/Release"}
      requestBody:
        required: true
        content:
          application/x-npy:
            schema: {$ref: "#/components/schemas/Binary"}
          application/x-npz:
            schema: {$ref: "#/components/schemas/Binary"}
          application/json:
            schema: {type: object, additionalProperties: {$ref: "#/components/schemas/Tensor"}}
          multipart/form-data:
            schema: {type: object, additionalProperties: {$ref: "#/components/schemas/Binary"}}
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "202": {$ref: "#/components/responses/Accepted"}
  /v1/plans:
    post:
      operationId: planJob
      summary: Says how a job document would run, and runs nothing. An input may have only a dtype and a shape.
      requestBody: {$ref: "#/components/requestBodies/Job"}
      responses:
        "200":
          description: Its plan.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Plan"}
  /v1/jobs:
    post:
      operationId: runJob
      summary: Runs a job document.
      parameters: [{$ref: "#/components/parameters/Prefer"}, {$ref: "#/components/parameters/IdempotencyKey"}, {$ref: "#/components/parameters/Release"}]
      requestBody: {$ref: "#/components/requestBodies/Job"}
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "202": {$ref: "#/components/responses/Accepted"}
    get:
      operationId: listJobs
      summary: Lists asynchronous jobs, the newest first.
      parameters:
        - {name: state, in: query, description: One or several with commas., schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: cursor, in: query, description: From the address of the next page., schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                properties:
                  jobs: {type: array, items: {$ref: "#/components/schemas/JobStatus"}}
                  next: {type: [string, "null"], description: The address of the next page.}
  /v1/jobs/{id}:
    get:
      operationId: readJob
      summary: Gives an asynchronous job's state.
      parameters:
        - {$ref: "#/components/parameters/JobId"}
        - {name: wait, in: query, description: Seconds to wait for its end., schema: {type: number, minimum: 0}}
      responses:
        "200":
          description: Its state.
          content: &status
            application/json:
              schema: {$ref: "#/components/schemas/JobStatus"}
    delete:
      operationId: removeJob
      summary: Stops a job that has not ended, or forgets one that has.
      parameters: [{$ref: "#/components/parameters/JobId"}]
      responses:
        "204": {description: Done.}
  /v1/jobs/{id}/result:
    get:
      operationId: readResult
      summary: Gives an asynchronous job's outputs or its problem, and a 409 until it has either.
      parameters: [{$ref: "#/components/parameters/JobId"}]
      responses:
        "200": {$ref: "#/components/responses/Result"}
  /v1/dead-letters:
    get:
      operationId: listDeadLetters
      summary: Lists the Kafka jobs that failed, partition by partition and the oldest first. Only the tenant of Kafka's jobs may.
      parameters:
        - {$ref: "#/components/parameters/Codes"}
        - {name: state, in: query, description: "waiting, replayed, incomplete or stream, or several with commas. With stream, it lists the records that the tenant's own streams refused.", schema: {type: string, default: waiting}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: cursor, in: query, description: From the address of the next page., schema: {type: string}}
      responses:
        "200":
          description: One page. It may be short or empty, and yet not the last.
          content:
            application/json:
              schema:
                type: object
                properties:
                  topic: {type: string}
                  topic_exists: {type: boolean}
                  dead_letters: {type: array, items: {$ref: "#/components/schemas/DeadLetter"}}
                  next: {type: [string, "null"], description: The address of the next page.}
  /v1/dead-letters/replay:
    post:
      operationId: replayDeadLetters
      summary: Sends waiting dead letters to the jobs topic again, with their job ids and origins. It takes one of id, code and all.
      parameters:
        - {name: id, in: query, description: Up to 100 with commas., schema: {type: string}}
        - {$ref: "#/components/parameters/Codes"}
        - {name: all, in: query, schema: {type: boolean}}
        - {name: again, in: query, description: "With id, also sends letters that have been replayed.", schema: {type: boolean}}
        - {name: limit, in: query, description: With code or all., schema: {type: integer, minimum: 1, maximum: 100000, default: 100000}}
        - {name: until, in: query, description: From the address that goes on with a replay., schema: {type: string}}
      responses:
        "200":
          description: The jobs topic has the letters that were replayed.
          content:
            application/json:
              schema:
                type: object
                properties:
                  replayed: {type: integer}
                  skipped: {type: integer}
                  skips:
                    type: array
                    description: The first 100 that were skipped.
                    items: {type: object, properties: {id: {type: string}, reason: {type: string}}}
                  next: {type: [string, "null"], description: "The address to post to, if letters may be left."}
  /v1/tensors/{name}:
    put:
      operationId: saveTensor
      summary: Saves a new, durable version of a tensor.
      parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      requestBody:
        required: true
        content: &tensor
          application/x-npy:
            schema: {$ref: "#/components/schemas/Binary"}
          application/x-npz:
            schema: {$ref: "#/components/schemas/Binary"}
          application/json:
            schema: {$ref: "#/components/schemas/Tensor"}
      responses:
        "200": {$ref: "#/components/responses/Saved"}
        "201": {$ref: "#/components/responses/Saved"}
    get:
      operationId: readTensor
      summary: Reads a stored tensor.
      parameters: [{$ref: "#/components/parameters/Name"}]
      responses:
        "200": {description: The tensor., content: *tensor}
    delete:
      parameters: [{$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
  /v1/pipelines/{name}:
    put:
      operationId: savePipeline
      summary: Saves a new, durable version of a pipeline, which then runs at /v1/ops/{name}.
      parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pipeline"}
      responses:
        "200": {$ref: "#/components/responses/Saved"}
        "201": {$ref: "#/components/responses/Saved"}
    delete:
      parameters: [{$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      responses:
        "204": {description: Done.}
        "409": {description: Another pipeline or a stream names it (conflict)., content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
  /v1/streams:
    get:
      operationId: listStreams
      summary: Lists the streams, with their topics and status.
      responses:
        "200":
          description: All of the tenant's.
          content:
            application/json:
              schema:
                type: object
                required: [streams]
                properties:
                  streams:
                    type: array
                    items:
                      type: object
                      required: [name, pipeline, source, sinks, status]
                      properties:
                        name: {type: string}
                        pipeline: {type: string}
                        source: {type: string, description: Its topic.}
                        sinks: {type: array, description: Their topics., items: {type: string}}
                        status: {$ref: "#/components/schemas/StreamStatus"}
  /v1/streams/{name}:
    put:
      operationId: saveStream
      summary: Saves and starts a stream, which runs a pipeline on every record of a Kafka topic. One of that name keeps its place and state.
      parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Stream"}
      responses:
        "200": {$ref: "#/components/responses/Stream"}
        "201": {$ref: "#/components/responses/Stream"}
        "409": {description: The keys' state would no longer fit (conflict)., content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
    get:
      operationId: readStream
      summary: Gives a stream's document and status.
      parameters: [{$ref: "#/components/parameters/Name"}]
      responses:
        "200": {$ref: "#/components/responses/Stream"}
    delete:
      operationId: removeStream
      summary: Stops a stream, and drops its place and state.
      parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      responses:
        "204": {description: Done.}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
  /v1/streams/{name}/try:
    post:
      operationId: tryStream
      summary: Runs one record from the initial state, and writes nothing.
      parameters: [{$ref: "#/components/parameters/Name"}]
      requestBody:
        required: true
        description: The record's value, in the source's format.
        content:
          application/octet-stream:
            schema: {$ref: "#/components/schemas/Binary"}
          application/json:
            schema: {}
      responses:
        "200":
          description: The results that would be written.
          content:
            application/json:
              schema:
                type: object
                required: [sinks]
                properties:
                  sinks:
                    type: array
                    items: {type: object, required: [topic, value], properties: {topic: {type: string}, value: {description: "A JSON result, or for an npy sink a string in base64."}}}
  /v1/prepared:
    post:
      operationId: preparePipeline
      summary: Checks a pipeline, and keeps it in this process for synchronous jobs. It may be dropped, and a job that names it then gets a 404.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pipeline"}
      responses:
        "200":
          description: What a job or a step calls it.
          content:
            application/json:
              schema:
                type: object
                required: [op]
                properties:
                  op: {type: string, pattern: '^prepared:[0-9a-f]{64}$', description: It ends with the SHA-256 of the request's body.}
  /v1/kept:
    post:
      operationId: updateKeptTensors
      summary: Drops outputs that jobs have kept, begins their ttl again, or gives their dtypes and shapes. Tensors that were saved with PUT stay as they are.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                release: {type: array, maxItems: 20000, items: {type: string}}
                renew: {type: array, maxItems: 20000, items: {type: string}}
                describe: {type: array, maxItems: 20000, items: {type: string}}
      responses:
        "200":
          description: Done. An unknown name is no error.
          content:
            application/json:
              schema:
                type: object
                required: [missing, tensors]
                properties:
                  missing: {type: array, description: The names in renew and describe that stand for no tensor., items: {type: string}}
                  tensors: {type: object, description: The others in describe., additionalProperties: {$ref: "#/components/schemas/TensorReference"}}
  /v1/regions:
    post:
      operationId: shareRegion
      summary: Only on the Unix socket. Maps and pins a sealed memory file, for jobs to name until this connection closes.
      parameters:
        - {name: Expect, in: header, required: true, schema: {type: string, enum: [100-continue]}}
      requestBody:
        required: true
        description: One byte, sent after the 100 with the file's descriptor in SCM_RIGHTS.
        content:
          application/octet-stream:
            schema: {$ref: "#/components/schemas/Binary"}
      responses:
        "201":
          description: The memory is shared.
          content:
            application/json:
              schema:
                type: object
                required: [region, size]
                properties:
                  region: {type: string}
                  size: {type: integer, format: int64}
  /v2/models/{model}/infer:
    post:
      operationId: infer
      summary: Runs an operation or a saved pipeline, by the Open Inference Protocol.
      parameters: [{$ref: "#/components/parameters/Model"}, {$ref: "#/components/parameters/JsonLength"}, {$ref: "#/components/parameters/PreferCompiled"}]
      requestBody: {$ref: "#/components/requestBodies/Inference"}
      responses:
        "200": {$ref: "#/components/responses/Inference"}
  /v2/models/{model}/versions/{version}/infer:
    post:
      operationId: inferVersion
      summary: Runs an operation or a saved pipeline, by the Open Inference Protocol.
      parameters:
        - {$ref: "#/components/parameters/Model"}
        - {name: version, in: path, required: true, schema: {type: string, enum: ["1"]}}
        - {$ref: "#/components/parameters/JsonLength"}
        - {$ref: "#/components/parameters/PreferCompiled"}
      requestBody: {$ref: "#/components/requestBodies/Inference"}
      responses:
        "200": {$ref: "#/components/responses/Inference"}
  /:
    get:
      operationId: showStatusPage
      summary: Gives the status page.
      responses:
        "200": {description: The page., content: {text/html: {}}}
  /q/metrics:
    get:
      operationId: scrape
      summary: Gives the Prometheus metrics. With authentication on, they name tenants and pipelines only for the bearer of WARPLINE_METRICS_KEY.
      responses:
        "200": {description: Every series., content: {text/plain: {}, application/openmetrics-text: {}}}
  /q/health/live:
    get:
      operationId: probeLiveness
      summary: Says whether every device works.
      responses: &probe
        "200": {description: Up., content: {application/json: {schema: {type: object}}}}
        "503": {description: Down., content: {application/json: {schema: {type: object}}}}
  /q/health/ready:
    get:
      operationId: probeReadiness
      summary: Says whether jobs are accepted, and which dependencies are down.
      responses: *probe
  /q/openapi:
    get:
      operationId: describeRoutes
      summary: Gives this document.
      parameters: [{name: format, in: query, schema: {type: string, enum: [yaml, json]}}]
      responses:
        "200": {description: The document., content: {application/yaml: {}, application/json: {}}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: An API key or an OIDC access token. It is needed if the service has either.}
  requestBodies:
    Job:
      required: true
      content:
        application/json:
          schema: {$ref: "#/components/schemas/JobDocument"}
        multipart/form-data:
          schema:
            type: object
            required: [job]
            properties:
              job: {$ref: "#/components/schemas/JobDocument"}
            additionalProperties: {$ref: "#/components/schemas/Binary"}
    Inference:
      required: true
      content:
        application/json:
          schema: {$ref: "#/components/schemas/InferenceRequest"}
        application/octet-stream:
          schema: {$ref: "#/components/schemas/Binary"}
  parameters:
    Model: {name: model, in: path, required: true, schema: {type: string}}
    JsonLength: {name: Inference-Header-Content-Length, in: header, description: The bytes of JSON before the binary inputs., schema: {type: integer}}
    Name: {name: name, in: path, required: true, schema: {type: string, pattern: '^\w[\w.-]{0,199}$'}}
    IfMatch: {name: If-Match, in: header, description: "The name must have one of these ETags, or with * any. Otherwise the answer is a 412.", schema: {type: string}}
    IfNoneMatch: {name: If-None-Match, in: header, description: "The name must have none of these ETags, or with * be free. Otherwise the answer is a 412.", schema: {type: string}}
    Codes: {name: code, in: query, description: "A problem's code, or several with commas.", schema: {type: string}}
    JobId: {name: id, in: path, required: true, schema: {type: string}}
    Prefer:
      name: Prefer
      in: header
      description: >-
        respond-async, with wait=SECONDS if a quick result is welcome. compiled waits for the job's own kernels, where a new graph would run at once on slower ones.
        Separate several with commas.
      schema: {type: string}
    PreferCompiled: {name: Prefer, in: header, description: "compiled waits for the job's own kernels.", schema: {type: string}}
    Release: {name: Warpline-Release, in: header, description: "Kept tensors to drop before the job is admitted, even if it is then refused. Separate their names with commas.", schema: {type: string}}
    IdempotencyKey: {name: Idempotency-Key, in: header, description: Names an asynchronous job that may be sent again., schema: {type: string, maxLength: 1024}}
  responses:
    Accepted:
      description: The asynchronous job is on disk.
      headers:
        Location: {schema: {type: string}}
      content: *status
    Saved:
      description: Its entry, as in the list. 201 if the name is new.
      headers:
        ETag: {description: The version., schema: {type: string}}
      content:
        application/json:
          schema: {type: object}
    Stream:
      description: Its document, with its name and status. 201 if the name is new.
      headers:
        ETag: {description: The version., schema: {type: string}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Stream"}
    Result:
      description: The outputs, in the request's format unless Accept names another.
      headers:
        Warpline-Job-Id: {schema: {type: string}}
        Warpline-Device: {schema: {type: string}}
        Warpline-Revision: {description: The version of the saved pipeline that ran., schema: {type: string}}
        Warpline-Batch: {description: How many jobs shared the launch., schema: {type: integer}}
        Warpline-Outputs: {description: "The names of the outputs in order, unless they take more than 12 KiB.", schema: {type: string}}
        Warpline-Shapes: {description: "If store names outputs, the shapes of the first 16 of those whose length depends on the data, as in a=5,b=5x3.", schema: {type: string}}
        Warpline-Profile: {description: "With profile=true, a Profile as JSON, with as many of the slowest kernels as fit 3 KiB.", schema: {type: string}}
        Server-Timing: {description: Milliseconds in each phase., schema: {type: string}}
      content:
        application/x-npy:
          schema: {$ref: "#/components/schemas/Binary"}
        application/x-npz:
          schema: {$ref: "#/components/schemas/Binary"}
        application/json:
          schema: {$ref: "#/components/schemas/Result"}
    Problem:
      description: Why there is no result.
      content: &problem
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    PreconditionFailed:
      description: If-Match or If-None-Match does not hold (precondition-failed). Nothing was changed.
      content: *problem
    Inference:
      description: The outputs. Binary ones follow the JSON.
      headers:
        Inference-Header-Content-Length: {description: The bytes of JSON before the binary outputs., schema: {type: integer}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/InferenceReply"}
        application/octet-stream:
          schema: {$ref: "#/components/schemas/Binary"}
    InferenceError:
      description: Why there is no result.
      content:
        application/json:
          schema: {type: object, required: [error, code], properties: {error: {type: string}, code: {type: string}}}
  schemas:
    InferenceTensor:
      type: object
      required: [name, datatype, shape]
      properties:
        name: {type: string}
        datatype: {type: string, enum: [BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, FP16, FP32, FP64]}
        shape: {type: array, items: {type: integer}}
        parameters:
          type: object
          properties:
            binary_data_size: {type: integer}
            complex: {type: boolean, description: Marks an output whose last axis holds the two parts.}
        data: {$ref: "#/components/schemas/Data"}
    InferenceRequest:
      type: object
      required: [inputs]
      properties:
        id: {type: string}
        model_name: {type: string, description: Ignored.}
        model_version: {type: string, description: Ignored.}
        parameters: {type: object, description: "The operation's, and complex, binary_data_output, priority and timeout."}
        inputs: {type: array, items: {$ref: "#/components/schemas/InferenceTensor"}}
        outputs:
          type: array
          items:
            type: object
            required: [name]
            properties:
              name: {type: string}
              parameters: {type: object, properties: {binary_data: {type: boolean}}}
    InferenceReply:
      type: object
      required: [model_name, model_version, outputs]
      properties:
        model_name: {type: string}
        model_version: {type: string}
        id: {type: string}
        outputs: {type: array, items: {$ref: "#/components/schemas/InferenceTensor"}}
    Binary: {type: string, format: binary}
    Dtype: {type: string, description: "Requests may also use NumPy's other spellings, such as double and <f4, or FP32."}
    JobStatus:
      type: object
      required: [id, state, op, attempts, accepted_at]
      properties:
        id: {type: string}
        state: {type: string, enum: [queued, running, succeeded, failed, cancelled]}
        op: {type: string}
        attempts: {type: integer}
        accepted_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time}
        error: {$ref: "#/components/schemas/Problem"}
    DeadLetter:
      type: object
      description: What a letter does not say is null.
      required: [id, state, failed_at, size_bytes]
      properties:
        id: {type: string, description: Its partition and offset in the dead-letter topic.}
        state: {type: string, enum: [waiting, replayed, incomplete, stream]}
        failed_at: {type: string, format: date-time}
        code: {type: [string, "null"]}
        detail: {type: [string, "null"]}
        step: {type: [string, "null"]}
        job_id: {type: [string, "null"]}
        op: {type: [string, "null"]}
        stream: {type: [string, "null"], description: "The stream that refused the record, whose letter is never replayed. Null for a job's letter."}
        key: {type: [string, "null"], description: Read as UTF-8.}
        size_bytes: {type: integer, description: Of its value.}
        source:
          type: [object, "null"]
          description: The record in which the job was first sent.
          properties:
            topic: {type: string}
            partition: {type: integer}
            offset: {type: integer, format: int64}
            timestamp: {type: integer, format: int64}
            replays: {type: integer, description: How often the job had been replayed when it failed.}
    Data:
      description: Numbers in nested arrays. A complex number is [re, im]. In a request, null among floating-point numbers is NaN.
      oneOf:
        - {type: number}
        - {type: boolean}
        - {type: "null"}
        - {type: string, enum: [NaN, NA, Infinity, -Infinity, Inf, -Inf]}
        - {type: array, items: {$ref: "#/components/schemas/Data"}}
    TypedTensor:
      type: object
      required: [data]
      properties:
        dtype: {$ref: "#/components/schemas/Dtype"}
        shape: {type: array, items: {type: integer, format: int64, minimum: 0}}
        data: {$ref: "#/components/schemas/Data"}
    TensorType:
      type: object
      description: A tensor without its data. As an input, only /v1/plans takes it.
      required: [dtype, shape]
      properties:
        dtype: {$ref: "#/components/schemas/Dtype"}
        shape: {type: array, items: {type: integer, format: int64, minimum: 0}}
    TensorReference:
      type: object
      required: [tensor]
      properties:
        tensor: {type: string, description: The name of a stored tensor.}
        dtype: {$ref: "#/components/schemas/Dtype"}
        shape: {type: array, items: {type: integer, format: int64, minimum: 0}}
    TensorInRegion:
      type: object
      description: Elements in shared memory, little-endian and in C order. Only a synchronous job on the Unix socket may name them.
      required: [region, dtype, shape]
      properties:
        region: {type: string}
        offset: {type: integer, format: int64, minimum: 0, default: 0}
        dtype: {$ref: "#/components/schemas/Dtype"}
        shape: {type: array, items: {type: integer, format: int64, minimum: 0}}
    JobInput:
      anyOf:
        - {$ref: "#/components/schemas/Tensor"}
        - {$ref: "#/components/schemas/TensorInRegion"}
        - {$ref: "#/components/schemas/TensorType"}
    Tensor:
      oneOf:
        - {$ref: "#/components/schemas/TensorReference"}
        - {$ref: "#/components/schemas/TypedTensor"}
        - {$ref: "#/components/schemas/Data"}
    Steps:
      type: array
      minItems: 1
      maxItems: 10000
      items:
        type: object
        description: A step has op or, if it is a loop, steps and next.
        required: [id]
        properties:
          id: {type: string}
          op: {type: string}
          steps:
            type: array
            description: Those that a loop repeats, in this same form. They read the loop's inputs by name, and all that the loop could.
            items: {type: object}
          while: {type: string, description: "The bool that must be true before each trip. With it a loop takes the parameter max_trips, and without it trips."}
          next: {type: object, description: What replaces each of a loop's inputs after a trip., additionalProperties: {type: string}}
          params: {type: object, description: "In their text, $PARAMETER is a parameter's value, and @STEP that of a scalar that follows from lengths."}
          inputs:
            oneOf:
              - {type: object, additionalProperties: {$ref: "#/components/schemas/StepInput"}}
              - type: array
                description: In the operation's order. Null leaves an optional one out.
                maxItems: 1024
                items: {anyOf: [{$ref: "#/components/schemas/StepInput"}, {type: "null"}]}
    StepInput:
      anyOf:
        - {type: string, description: "An input, an earlier step, STEP.OUTPUT or $PARAMETER."}
        - {$ref: "#/components/schemas/Tensor"}
    Integers:
      type: string
      enum: [guarded, numpy]
      description: With numpy, integer arithmetic and bare whole numbers behave as in NumPy.
    Outputs:
      oneOf:
        - {type: object, additionalProperties: {type: string}}
        - type: array
          items: {type: object, required: [name, from], properties: {name: {type: string}, from: {type: string}}}
    Pipeline:
      type: object
      required: [steps]
      properties:
        summary: {type: string}
        inputs:
          type: array
          items:
            oneOf:
              - {type: string}
              - type: object
                required: [name]
                properties:
                  name: {type: string}
                  dtype: {$ref: "#/components/schemas/Dtype"}
                  shape: {type: array, items: {type: integer, format: int64, minimum: -1}}
        params: {type: object, description: The parameters with their defaults.}
        steps: {$ref: "#/components/schemas/Steps"}
        outputs: {$ref: "#/components/schemas/Outputs"}
        integers: {$ref: "#/components/schemas/Integers"}
    Stream:
      type: object
      required: [pipeline, source, sinks]
      properties:
        name: {type: string, readOnly: true}
        pipeline: {type: string, description: A saved pipeline or a built-in operation.}
        params: {type: object}
        source:
          type: object
          required: [topic]
          properties:
            topic: {type: string}
            format: {type: string, enum: [json, raw, npy, avro], default: json}
            schema: {description: "Avro's. Without it, each record names its own in the schema registry."}
            from: {type: string, enum: [earliest, latest], default: earliest, description: Where a new stream begins.}
        inputs:
          type: object
          description: Where each of the pipeline's inputs lies in a record, but for those in state.
          additionalProperties:
            type: object
            properties:
              field: {type: string, description: A JSON pointer.}
              record: {type: string, enum: [timestamp], description: The input is the record's time.}
              dtype: {$ref: "#/components/schemas/Dtype"}
              shape: {type: array, items: {type: integer, format: int64, minimum: -1}}
              offset: {type: integer, format: int64, minimum: 0, description: The bytes before packed elements.}
              byte_order: {type: string, enum: [little, big]}
        state:
          type: object
          description: The inputs that each key carries from one record to the next.
          additionalProperties:
            type: object
            required: [initial, next]
            properties:
              initial: {oneOf: [{$ref: "#/components/schemas/TypedTensor"}, {$ref: "#/components/schemas/Data"}]}
              next: {type: string, description: The output that replaces it.}
              finite: {type: boolean, default: true, description: Refuses a record that would make it NaN or infinite.}
        state_ttl: {type: number, description: Seconds after which an idle key is forgotten.}
        sinks:
          type: array
          minItems: 1
          items:
            type: object
            required: [topic]
            properties:
              topic: {type: string}
              outputs: {type: array, description: By default all that are not the next of a state., items: {type: string}}
              when: {type: string, description: A boolean output. The result is written if some element is true.}
              format: {type: string, enum: [json, npy], default: json}
              copy: {type: object, description: "Further fields of a result, each with a JSON pointer into the record.", additionalProperties: {type: string}}
        paused: {type: boolean, default: false}
        status: {$ref: "#/components/schemas/StreamStatus"}
    StreamStatus:
      type: object
      readOnly: true
      description: lag and keys are of all replicas, and null while the brokers do not say. The other numbers are of this process.
      required: [state, lag, keys, partitions, restoring, records, dead_letters, state_bytes, max_state_bytes, problem]
      properties:
        state: {type: string, enum: [running, paused, failing]}
        lag: {type: [integer, "null"], format: int64}
        keys: {type: [integer, "null"], format: int64}
        partitions: {type: integer}
        restoring: {type: integer, description: The partitions whose state is still being restored.}
        records: {type: integer, format: int64, description: With the dead letters.}
        dead_letters: {type: integer, format: int64}
        state_bytes: {type: integer, format: int64}
        max_state_bytes: {type: integer, format: int64}
        problem:
          type: [object, "null"]
          description: Why it is failing. Otherwise the last such cause, or why a record was refused.
          properties:
            code: {type: string}
            detail: {type: string}
            at: {type: string, format: date-time}
    JobDocument:
      type: object
      description: It has either op or steps.
      properties:
        op: {type: string}
        steps: {$ref: "#/components/schemas/Steps"}
        outputs: {$ref: "#/components/schemas/Outputs"}
        params: {type: object}
        inputs:
          oneOf:
            - {type: object, maxProperties: 1024, additionalProperties: {$ref: "#/components/schemas/JobInput"}}
            - {type: array, description: "With op, objects in its order.", maxItems: 1024, items: {$ref: "#/components/schemas/JobInput"}}
        into:
          oneOf:
            - {type: array, description: A place in shared memory for each output that is returned., items: {$ref: "#/components/schemas/TensorInRegion"}}
            - type: object
              description: Room for all of them. If they do not fit, they come in the answer.
              required: [region, size]
              properties:
                region: {type: string}
                offset: {type: integer, format: int64, minimum: 0, default: 0}
                size: {type: integer, format: int64, minimum: 0}
        priority: {type: integer, minimum: 0, maximum: 9}
        timeout: {type: number, description: Seconds until the job is stopped with a 504.}
        integers: {$ref: "#/components/schemas/Integers"}
        profile: {type: boolean, description: "Runs the job alone, and adds each kernel's steps and time to the answer."}
        store:
          oneOf:
            - {type: string, description: Keeps all the outputs as stored tensors under this name.}
            - type: object
              description: Keeps these outputs under these names, and returns the others.
              additionalProperties: {type: string}
        ttl: {type: number, description: Seconds that they are kept after their last use.}
    Result:
      type: object
      required: [id, device, outputs]
      properties:
        id: {type: string}
        device: {type: string}
        outputs:
          type: object
          additionalProperties:
            oneOf:
              - {$ref: "#/components/schemas/TypedTensor"}
              - {$ref: "#/components/schemas/TensorReference"}
              - {$ref: "#/components/schemas/TensorInRegion"}
        profile: {$ref: "#/components/schemas/Profile"}
    Plan:
      type: object
      required: [steps, kernels, device_bytes, estimated_seconds, parts]
      properties:
        steps:
          type: array
          items:
            type: object
            required: [id, op, outputs]
            properties:
              id: {type: string}
              op: {type: string}
              outputs: {type: object, description: A length that depends on the data is -1., additionalProperties: {$ref: "#/components/schemas/TensorType"}}
        kernels:
          type: array
          items:
            type: object
            required: [kind, steps, estimated_seconds]
            properties:
              kind: {type: string, description: "Such as map, reduce, gemm or fft."}
              steps: {type: array, description: Those that it does some work of., items: {type: string}}
              estimated_seconds: {type: number}
        device_bytes: {type: integer, format: int64, description: "With its stored tensors. Of a split job, what one part takes."}
        estimated_seconds: {type: number, description: "On the slowest device, with its transfers."}
        parts: {type: integer, description: 1 if it would run whole.}
    Profile:
      type: object
      required: [kernels, parts]
      properties:
        kernels:
          type: array
          items:
            type: object
            required: [kind, steps, runs, seconds]
            properties:
              kind: {type: string}
              steps: {type: array, items: {type: string}}
              omitted_steps: {type: integer, description: How many earlier steps the header leaves out.}
              runs: {type: integer, description: The parts in which it ran.}
              seconds: {type: number, description: Of all its runs.}
        parts: {type: integer, description: 1 if it ran whole.}
        omitted:
          type: object
          description: The kernels that the header leaves out.
          properties:
            kernels: {type: integer}
            seconds: {type: number}
    Problem:
      type: object
      required: [type, title, status, detail, code]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        code: {type: string}
        step: {type: string, description: The step of a pipeline that it is about.}
        missing: {type: string, description: The stored tensor or prepared pipeline that was not found.}
        items: {type: array, description: Flat batch indices of the first 100 failed items., items: {type: integer, format: int64}}
