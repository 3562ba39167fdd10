# The build adds a path for each operation, and the routes of Quarkus REST.
openapi: 3.1.0
info:
  title: Warpline
  version: "1"
  description: Batched linear algebra, FFTs and reductions on GPUs.
paths:
  /v1/jobs:
    post:
      operationId: runJob
      summary: Runs a job document.
      requestBody:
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
      responses:
        "200": {$ref: "#/components/responses/Result"}
        default: {$ref: "#/components/responses/Problem"}
components:
  responses:
    Result:
      description: The outputs, in the request's format unless Accept names another.
      headers:
        Warpline-Job-Id: {schema: {type: string}}
        Warpline-Device: {schema: {type: string}}
        Warpline-Batch: {description: How many jobs shared the launch., schema: {type: integer}}
        Warpline-Outputs: {description: The names of the outputs in order., schema: {type: string}}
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
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
  schemas:
    Binary: {type: string, format: binary}
    Dtype: {type: string}
    Data:
      description: Numbers in nested arrays. A complex number is [re, im].
      oneOf:
        - {type: number}
        - {type: boolean}
        - {type: string, enum: [NaN, Infinity, -Infinity]}
        - {type: array, items: {$ref: "#/components/schemas/Data"}}
    TypedTensor:
      type: object
      required: [data]
      properties:
        dtype: {$ref: "#/components/schemas/Dtype"}
        shape: {type: array, items: {type: integer, format: int64, minimum: 0}}
        data: {$ref: "#/components/schemas/Data"}
    Tensor:
      oneOf:
        - {$ref: "#/components/schemas/TypedTensor"}
        - {$ref: "#/components/schemas/Data"}
    JobDocument:
      type: object
      required: [op]
      properties:
        op: {type: string}
        params: {type: object}
        inputs: {type: object, additionalProperties: {$ref: "#/components/schemas/Tensor"}}
        priority: {type: integer, minimum: 0, maximum: 9}
        timeout: {type: number, description: Seconds.}
    Result:
      type: object
      required: [id, device, outputs]
      properties:
        id: {type: string}
        device: {type: string}
        outputs: {type: object, additionalProperties: {$ref: "#/components/schemas/TypedTensor"}}
    Problem:
      type: object
      required: [type, title, status, detail, code]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        code: {type: string}
        items: {type: array, description: Flat batch indices of the first 100 failed items., items: {type: integer, format: int64}}
