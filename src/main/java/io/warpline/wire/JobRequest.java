package io.warpline.wire;

import io.warpline.ops.Operation;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A job as its body describes it. The elements of its inputs are not decoded until {@link #load}. */
public final class JobRequest {
    private final Operation operation;
    private final Map<String, String> arguments;
    private final List<WireTensor> inputs;

    JobRequest(Operation operation, Map<String, String> arguments, List<WireTensor> inputs) {
        this.operation = operation;
        this.arguments = arguments;
        this.inputs = inputs;
    }

    /**
     * Reads all but the elements. The request borrows {@code body}, and may overwrite it.
     *
     * @throws Problem if the body is not a job
     */
    public static JobRequest read(Envelope envelope, MemorySegment body) {
        if (body.byteSize() == 0) {
            throw Problem.malformed("The body is empty. Send the inputs as one of: %s.", Format.list(Format.REQUESTS));
        }
        Format format = envelope.formatOf(body);
        boolean isDocument = envelope.operation == null;
        if (isDocument && (format == Format.NPY || format == Format.NPZ)) {
            throw Problem.of(
                    Code.UNSUPPORTED_FORMAT,
                    "A job document is one of: %s. Send %s to /v1/ops/{op}.",
                    Format.list(List.of(Format.JSON, Format.MULTIPART)),
                    format.mediaType());
        }
        JobDraft draft = new JobDraft(envelope);
        switch (format) {
            case NPY -> NpyReader.readInputs(body, draft);
            case NPZ -> NpzReader.readInputs(body, draft);
            case MULTIPART -> MultipartReader.read(body, envelope, draft);
            case JSON -> {
                if (isDocument) {
                    JsonJobReader.readDocument(body, draft);
                } else {
                    JsonJobReader.readInputs(body, draft);
                }
            }
        }
        return draft.finish();
    }

    public Operation operation() {
        return operation;
    }

    /** Parameters and options, with keys in lower case. */
    public Map<String, String> arguments() {
        return arguments;
    }

    /** In the operation's order. */
    public List<TensorType> inputTypes() {
        List<TensorType> types = new ArrayList<>(inputs.size());
        for (WireTensor input : inputs) {
            types.add(input.type());
        }
        return types;
    }

    /** Decodes the inputs. Call it once. */
    public List<MemorySegment> load(Allocator allocator) {
        List<MemorySegment> loaded = new ArrayList<>(inputs.size());
        for (WireTensor input : inputs) {
            try {
                loaded.add(input.loader().load(input.type().dtype(), allocator));
            } catch (Problem problem) {
                throw aboutInput(operation.inputs().get(loaded.size()), problem);
            }
        }
        return loaded;
    }

    static Problem aboutInput(String name, Problem problem) {
        return Problem.of(problem.code(), "The input %s cannot be read. %s", Problem.quote(name), problem.detail());
    }
}
