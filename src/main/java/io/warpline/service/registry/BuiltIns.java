package io.warpline.service.registry;

import io.warpline.job.LinkedRoutine;
import io.warpline.ops.Operation;
import io.warpline.ops.catalogue.Catalogue;
import java.util.Optional;

/** The two spellings of a built-in operation: {@code NAME}, which a saved pipeline can hide, and {@code builtin:NAME}, which none can. */
final class BuiltIns {
    /** No pipeline's name has a colon. */
    static final String PREFIX = "builtin:";

    private BuiltIns() {}

    static boolean hasPrefix(String name) {
        return name.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
    }

    /** By either spelling. */
    static Optional<Operation> lookUp(String name) {
        return Catalogue.lookUp(withoutPrefix(name));
    }

    /** The same, for a name that must be known. */
    static LinkedRoutine find(String name) {
        return LinkedRoutine.of(Catalogue.find(withoutPrefix(name)));
    }

    private static String withoutPrefix(String name) {
        return hasPrefix(name) ? name.substring(PREFIX.length()) : name;
    }
}
