package io.warpline.wire.record;

import com.fasterxml.jackson.core.JsonGenerator;
import io.warpline.problem.Problem;
import io.warpline.stream.StreamDefinition;
import io.warpline.tensor.ByteSizes;
import io.warpline.tensor.Tensor;
import io.warpline.wire.bytes.Segments;
import io.warpline.wire.json.JsonSource;
import io.warpline.wire.json.NestedNumbers;
import io.warpline.wire.npy.NpyFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Writes the values of one sink's records. Any number of threads may share it. */
public final class SinkWriter {
    /** A field of the result, and its place among the stream's copied fields. */
    private record Copy(String name, int index) {}

    private final StreamDefinition.Sink sink;
    private final List<String> outputNames;
    private final List<Copy> copies;

    public SinkWriter(StreamDefinition stream, StreamDefinition.Sink sink, List<String> outputNames) {
        List<String> copied = stream.copiedFields();
        this.sink = sink;
        this.outputNames = List.copyOf(outputNames);
        this.copies = sink.copy().entrySet().stream()
                .map(copy -> new Copy(copy.getKey(), copied.indexOf(copy.getValue())))
                .toList();
        for (Copy copy : copies) {
            if (outputNames.contains(copy.name())) {
                throw Problem.invalid(
                        "The sink '%s' has both an output and a copied field named %s. Give the copy another name.",
                        sink.topic(), Problem.quote(copy.name()));
            }
        }
    }

    /** {@code outputs} are in the order of their names. Writing stops with a problem once the value passes {@code maxBytes}. */
    public byte[] write(List<Tensor> outputs, DecodedRecord record, long maxBytes) {
        return sink.format() == StreamDefinition.Format.NPY
                ? writeNpy(outputs, maxBytes)
                : writeJson(outputs, record, maxBytes);
    }

    private byte[] writeNpy(List<Tensor> outputs, long maxBytes) {
        List<MemorySegment> pieces = NpyFiles.piecesOf(outputs);
        if (Segments.totalBytes(pieces) > maxBytes) {
            throw tooLarge(maxBytes);
        }
        return Segments.join(pieces);
    }

    private byte[] writeJson(List<Tensor> outputs, DecodedRecord record, long maxBytes) {
        BoundedBytes bytes = new BoundedBytes(maxBytes, () -> tooLarge(maxBytes));
        try (JsonGenerator json = JsonSource.FACTORY.createGenerator(bytes)) {
            json.writeStartObject();
            for (int index = 0; index < outputNames.size(); index++) {
                json.writeFieldName(outputNames.get(index));
                NestedNumbers.write(json, outputs.get(index));
            }
            for (Copy copy : copies) {
                json.writeFieldName(copy.name());
                json.writeRawValue(record.copies().get(copy.index()));
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toArray();
    }

    private Problem tooLarge(long maxBytes) {
        return Problem.tooLarge(
                "The result for the sink '%s' is larger than %s, the most that a record may have.",
                sink.topic(), ByteSizes.describe(maxBytes));
    }
}
