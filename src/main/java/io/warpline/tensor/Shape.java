package io.warpline.tensor;

import io.warpline.problem.Problem;
import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** The lengths of a tensor's axes. Every shape is small enough for its size in bytes to fit a {@code long}. */
public final class Shape {
    public static final int MAX_RANK = 64;

    /** Empty axes count as 1 here, so that removing one cannot overflow either. */
    public static final long MAX_ELEMENTS = 1L << 48;

    private final long[] lengths;
    private final long elementCount;

    private Shape(long[] lengths) {
        this.lengths = lengths;
        if (lengths.length > MAX_RANK) {
            throw Problem.invalid("A tensor may have up to %d axes, but one has %d.", MAX_RANK, lengths.length);
        }
        long extent = 1;
        boolean empty = false;
        for (long length : lengths) {
            if (length < 0) {
                throw Problem.invalid("The shape %s has a negative length.", this);
            }
            if (length > MAX_ELEMENTS / extent) {
                throw Problem.tooLarge("The shape %s spans more than %d elements.", this, MAX_ELEMENTS);
            }
            extent *= Math.max(length, 1);
            empty |= length == 0;
        }
        this.elementCount = empty ? 0 : extent;
    }

    public static Shape of(long... lengths) {
        return new Shape(lengths.clone());
    }

    public int rank() {
        return lengths.length;
    }

    /** The length of an axis; a negative one counts from the end. */
    public long length(int axis) {
        return lengths[axis < 0 ? axis + lengths.length : axis];
    }

    public long[] lengths() {
        return lengths.clone();
    }

    public long elementCount() {
        return elementCount;
    }

    /** This shape with another length for one axis; a negative one counts from the end. */
    public Shape with(int axis, long length) {
        long[] changed = lengths.clone();
        changed[Math.floorMod(axis, rank())] = length;
        return new Shape(changed);
    }

    /** This shape with length 1 for some axes. */
    public Shape collapse(Collection<Integer> axes) {
        long[] changed = lengths.clone();
        axes.forEach(axis -> changed[axis] = 1);
        return new Shape(changed);
    }

    public Shape dropLast(int count) {
        return new Shape(Arrays.copyOf(lengths, lengths.length - count));
    }

    public Shape append(long... more) {
        return new Shape(ArrayUtils.addAll(lengths, more));
    }

    /** With so many axes of length 1 before the first. */
    public Shape prependOnes(int count) {
        long[] ones = new long[count];
        Arrays.fill(ones, 1);
        return of(ones).append(lengths());
    }

    /** The shape that both broadcast to, if there is one. */
    public Optional<Shape> broadcast(Shape other) {
        if (other.rank() == 0 || equals(other)) {
            return Optional.of(this);
        }
        long[] joint = new long[Math.max(rank(), other.rank())];
        for (int back = 1; back <= joint.length; back++) {
            long mine = back <= rank() ? length(-back) : 1;
            long theirs = back <= other.rank() ? other.length(-back) : 1;
            if (mine != theirs && mine != 1 && theirs != 1) {
                return Optional.empty();
            }
            joint[joint.length - back] = mine == 1 ? theirs : mine;
        }
        return Optional.of(new Shape(joint));
    }

    public boolean broadcastsTo(Shape target) {
        return broadcast(target).equals(Optional.of(target));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape shape && Arrays.equals(lengths, shape.lengths);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(lengths);
    }

    /** As Python writes a tuple, which the .npy header relies on. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("(");
        for (int axis = 0; axis < lengths.length; axis++) {
            text.append(axis == 0 ? "" : ", ").append(lengths[axis]);
        }
        return text.append(lengths.length == 1 ? ",)" : ")").toString();
    }
}
