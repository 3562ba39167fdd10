package io.warpline.wire;

import io.warpline.job.JobBuilder;
import io.warpline.job.JobRequest;
import io.warpline.job.LinkedRoutine;
import io.warpline.job.Regions;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.wire.json.JsonJobReader;
import io.warpline.wire.npy.NpyReader;
import io.warpline.wire.npy.NpzReader;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Reads a job from a body in any format. */
public final class JobReader {
    private JobReader() {}

    /**
     * Reads all but the elements. The request borrows {@code body}, and may overwrite it.
     *
     * @throws Problem if the body is not a job
     */
    public static JobRequest read(ResolvedHeaders resolved, MemorySegment body, LinkedRoutine.Library library) {
        return read(resolved, body, library, Regions.NONE);
    }

    /** The same for a job that may name shared memory. */
    public static JobRequest read(
            ResolvedHeaders resolved, MemorySegment body, LinkedRoutine.Library library, Regions regions) {
        return read(resolved, body, new JobBuilder(resolved.linked, resolved.arguments, library, regions));
    }

    /** The same for a job that will be planned and not run, whose inputs may have only a type. */
    public static JobRequest readToPlan(ResolvedHeaders resolved, MemorySegment body, LinkedRoutine.Library library) {
        JobBuilder builder = new JobBuilder(resolved.linked, resolved.arguments, library);
        builder.planOnly();
        return read(resolved, body, builder);
    }

    private static JobRequest read(ResolvedHeaders resolved, MemorySegment body, JobBuilder builder) {
        if (resolved.waitsForKernels) {
            builder.waitForKernels();
        }
        if (body.byteSize() == 0) {
            if (resolved.linked != null && resolved.linked.routine().inputs().isEmpty()) {
                return builder.finish();
            }
            throw Problem.malformed("The body is empty. Send the inputs as one of: %s.", Format.list(Format.REQUESTS));
        }
        Format format = resolved.formatOf(body);
        boolean isDocument = resolved.linked == null;
        if (isDocument && (format == Format.NPY || format == Format.NPZ)) {
            throw Problem.of(
                    Code.UNSUPPORTED_FORMAT,
                    "A job document is one of: %s. Send %s to /v1/ops/{op}.",
                    Format.list(List.of(Format.JSON, Format.MULTIPART)),
                    format.mediaType());
        }
        switch (format) {
            case NPY -> NpyReader.readInputs(body, builder);
            case NPZ -> NpzReader.readInputs(body, builder);
            case MULTIPART -> MultipartReader.read(body, resolved, builder);
            case JSON -> {
                if (isDocument) {
                    JsonJobReader.readDocument(body, builder);
                } else {
                    JsonJobReader.readInputs(body, builder);
                }
            }
        }
        return builder.finish();
    }
}
