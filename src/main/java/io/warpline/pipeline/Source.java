package io.warpline.pipeline;

import org.jspecify.annotations.Nullable;

/** Where a call gets a tensor from. */
public sealed interface Source {
    /** One of the job's inputs or attachments. The latter have no name. */
    record Input(int position, String name) implements Source {}

    /** One output of an earlier call. */
    record Output(int call, String name) implements Source {
        /** Stands for the one output of a call that can have any number. */
        public static final String ONLY = "";
    }

    /**
     * A number that is written in a step.
     *
     * @param parameter the one that it is the value of, which no other in the job is named, or null
     */
    record Scalar(Literal value, @Nullable String parameter) implements Source {}

    /** A pipeline's input whose dtype or shape it has declared. The declaration has this number among the job's. */
    record Declared(int number) implements Source {}
}
