package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonToken;
import io.warpline.job.Destination;
import io.warpline.job.JobBuilder;
import io.warpline.job.PipelineBuilder;
import io.warpline.job.RegionUses;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Reads a job document's field {@code into}: a list with a place for each output, or one object with room for all. */
final class DestinationReader {
    private static final List<String> PLACE_FIELDS = List.of("region", "offset", "dtype", "shape");
    private static final List<String> ROOM_FIELDS = List.of("region", "offset", "size");

    private @Nullable String region;
    private long offset;
    private @Nullable Long sizeBytes;
    private @Nullable DType dtype;
    private @Nullable Shape shape;

    private DestinationReader() {}

    static Destination read(JsonSource json, RegionUses uses) throws IOException {
        try {
            if (json.token() != JsonToken.START_ARRAY) {
                return readFields(json, "The room", ROOM_FIELDS).room(uses);
            }
            List<Destination.Place> places = new ArrayList<>();
            json.forEachElement("It", () -> {
                PipelineBuilder.requireRoom(places.size(), JobBuilder.MAX_OUTPUTS, "outputs and statuses");
                places.add(readFields(json, "A place", PLACE_FIELDS).place(uses));
            });
            return new Destination.Places(places);
        } catch (Problem problem) {
            throw problem.after("The field 'into' cannot be used.");
        }
    }

    /** An offset or a size. */
    static long readBytes(JsonSource json, String field) throws IOException {
        String text = json.scalar(field);
        long bytes = NumberUtils.toLong(text, -1);
        if (bytes < 0) {
            throw Problem.invalid(
                    "Its %s must be a whole number of bytes from 0 up, but is %s.", field, Problem.quote(text));
        }
        return bytes;
    }

    private static DestinationReader readFields(JsonSource json, String what, List<String> fields) throws IOException {
        DestinationReader reader = new DestinationReader();
        json.forEachKnownField(what, fields, field -> {
            switch (field) {
                case "region" -> reader.region = json.scalar(field);
                case "offset" -> reader.offset = readBytes(json, field);
                case "size" -> reader.sizeBytes = readBytes(json, field);
                case "dtype" -> reader.dtype = DType.named(json.scalar(field));
                default -> reader.shape = JsonTensorReader.readShape(json);
            }
        });
        return reader;
    }

    private Destination.Room room(RegionUses uses) {
        if (region == null || sizeBytes == null) {
            throw Problem.invalid("The room needs the fields 'region' and 'size'.");
        }
        return new Destination.Room(uses.write(region, offset, sizeBytes));
    }

    private Destination.Place place(RegionUses uses) {
        if (region == null || dtype == null || shape == null) {
            throw Problem.invalid("A place needs the fields 'region', 'dtype' and 'shape'.");
        }
        TensorType type = new TensorType(dtype, shape);
        return new Destination.Place(type, uses.write(region, offset, type.sizeBytes()));
    }
}
