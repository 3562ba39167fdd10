package io.warpline.cuda.codegen.code;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The statements of a kernel, or of a loop in it. */
public final class Scope {
    /** What it means to the order of the statements. */
    public enum Role {
        PLAIN,
        /** Arithmetic on indices and pointers. */
        ADDRESS,
        /** From global memory. */
        LOAD,
        BARRIER
    }

    /**
     * One line, or the head of a loop.
     *
     * @param defines what it sets. With null, it writes a result of the kernel.
     * @param body the loop's
     */
    record Statement(
            String text,
            @Nullable Value defines,
            List<Value> uses,
            Cost cost,
            Role role,
            @Nullable Scope body) {}

    final @Nullable Scope parent;
    final int depth;

    /** How often a thread runs it for one item. */
    public final double runs;

    public final List<Statement> statements = new ArrayList<>();

    /** The values of the expressions that have been written here. */
    final Map<String, Value> known = new HashMap<>();

    Scope(@Nullable Scope parent, double trips) {
        this.parent = parent;
        this.depth = parent == null ? 0 : parent.depth + 1;
        this.runs = parent == null ? trips : parent.runs * trips;
    }

    /** Of two, one of which lies within the other. */
    Scope orDeeper(Scope other) {
        return other.depth > depth ? other : this;
    }
}
