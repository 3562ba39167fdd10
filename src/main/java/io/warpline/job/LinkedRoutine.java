package io.warpline.job;

import io.warpline.ops.Operation;
import io.warpline.ops.Routine;
import io.warpline.problem.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a job runs: a routine, with the tensors that its steps bring along. */
public final class LinkedRoutine {
    /** What stands in the metrics for a routine without a label of its own. */
    public static final String UNLABELLED = "other";

    /** Finds what a name in a request stands for. */
    public interface Library {
        /** Throws a {@link Problem} if there is none. */
        LinkedRoutine find(String name);
    }

    private final Routine routine;
    private final List<NamedInput> attachments;
    private final String label;
    private final @Nullable String revision;

    LinkedRoutine(Routine routine, List<NamedInput> attachments, String label, @Nullable String revision) {
        this.routine = routine;
        this.attachments = attachments;
        this.label = label;
        this.revision = revision;
    }

    public static LinkedRoutine of(Operation operation) {
        return new LinkedRoutine(operation, List.of(), operation.name(), null);
    }

    /** The same, with a variant of its routine. */
    LinkedRoutine with(Routine variant) {
        return new LinkedRoutine(variant, attachments, label, revision);
    }

    /** Whether jobs of both would compute alike. Equal routines are one object. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isSameAs(LinkedRoutine other) {
        return this == other || (routine == other.routine && attachments.equals(other.attachments));
    }

    public Routine routine() {
        return routine;
    }

    List<NamedInput> attachments() {
        return attachments;
    }

    /** What its jobs are counted by. */
    public String label() {
        return label;
    }

    /** The version of a saved pipeline. */
    public @Nullable String revision() {
        return revision;
    }
}
