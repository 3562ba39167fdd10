package io.warpline.service.registry;

import io.warpline.job.LinkedRoutine;
import io.warpline.wire.json.SavedPipelineReader;
import java.lang.foreign.MemorySegment;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;

/** A pipeline that is named after its document's hash, and lives only in this process. */
final class PreparedPipeline {
    /** No saved pipeline's name has a colon. */
    private static final String PREFIX = "prepared:";

    /** For the objects that even the shortest has. */
    private static final int FIXED_HEAP_BYTES = 4096;

    /** The text stays, and a number of two bytes in it may be decoded to eight. */
    private static final int HEAP_BYTES_PER_TEXT_BYTE = 5;

    /** {@code snapshot} is only the {@linkplain PipelineSnapshot#identity identity}, so no old pipelines are kept alive. */
    private record Link(Object snapshot, LinkedRoutine routine) {}

    final SavedPipeline source;

    private final boolean callsOnlyBuiltIns;
    private final long heapBytes;
    private volatile Link link;

    /** Throws a {@link io.warpline.problem.Problem} if the document cannot be read, or a step names nothing. */
    PreparedPipeline(String name, MemorySegment document, PipelineSnapshot saved) {
        this.source = new SavedPipeline(name, name.substring(PREFIX.length()), SavedPipelineReader.compact(document));
        this.callsOnlyBuiltIns = source.callees.stream().allMatch(BuiltIns::hasPrefix);
        this.link = linkOf(source, saved);
        this.heapBytes = FIXED_HEAP_BYTES
                + (long) HEAP_BYTES_PER_TEXT_BYTE * source.text.length
                + link.routine.routine().heapBytes();
    }

    static String nameOf(MemorySegment document) {
        SavedPipelineReader.requireSize(document.byteSize());
        MessageDigest digest = DigestUtils.getSha256Digest();
        digest.update(document.asByteBuffer());
        return PREFIX + HexFormat.of().formatHex(digest.digest());
    }

    static boolean hasPrefix(String name) {
        return name.startsWith(PREFIX);
    }

    String name() {
        return source.definition().name();
    }

    /** About what it kept alive when it was prepared. */
    long heapBytes() {
        return heapBytes;
    }

    /**
     * It follows the saved pipelines that it calls. Until they change it gives the same object, which the planner's cache then knows without
     * comparing a step.
     */
    LinkedRoutine linkedTo(PipelineSnapshot saved) {
        Link known = link;
        if (!callsOnlyBuiltIns && !known.snapshot.equals(saved.identity)) {
            known = linkOf(source, saved);
            link = known;
        }
        return known.routine;
    }

    private static Link linkOf(SavedPipeline source, PipelineSnapshot saved) {
        return new Link(saved.identity, source.document.link(saved::find, LinkedRoutine.UNLABELLED, null));
    }
}
