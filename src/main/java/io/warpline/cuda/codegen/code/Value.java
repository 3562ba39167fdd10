package io.warpline.cuda.codegen.code;

import io.warpline.tensor.DType;
import org.jspecify.annotations.Nullable;

/** Something that generated code can name: a variable, a part of one, or a literal. Values are compared by identity. */
public final class Value {
    private final String text;

    /** The registers that it takes while it is needed. */
    final int words;

    /** Of the array in shared memory that it points to, for all the threads that wait for each other. */
    final int sharedBytes;

    /** The variable that it is a part of. */
    final @Nullable Value whole;

    Value(String text, int words, int sharedBytes, @Nullable Value whole) {
        this.text = text;
        this.words = words;
        this.sharedBytes = sharedBytes;
        this.whole = whole;
    }

    public static Value literal(String text) {
        return new Value(text, 0, 0, null);
    }

    public static int wordsOf(DType dtype) {
        return Math.ceilDiv(dtype.sizeBytes(), Integer.BYTES);
    }

    /** Such as {@code .of[2]}. */
    public Value part(String selector) {
        return new Value(text + selector, 0, 0, variable());
    }

    Value variable() {
        return whole == null ? this : whole;
    }

    @Override
    public String toString() {
        return text;
    }
}
