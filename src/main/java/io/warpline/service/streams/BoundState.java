package io.warpline.service.streams;

import io.warpline.job.EncodedTensor;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.stream.StreamDefinition;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of a stream's state inputs, with what the pipeline declares of it.
 *
 * @param initial which fills the declared shape, if the stream gave one number
 */
record BoundState(StreamDefinition.State state, PipelineDefinition.Input declared, EncodedTensor initial) {
    /** Throws a {@link Problem} if its initial value does not fit. */
    static BoundState of(StreamDefinition.State state, PipelineDefinition.Input declared, long maxBytes) {
        EncodedTensor initial = state.initial();
        List<Long> lengths = declared.shape();
        if (initial.type().shape().rank() == 0 && lengths != null && !lengths.isEmpty() && !lengths.contains(-1L)) {
            initial = filled(
                    initial,
                    Shape.of(lengths.stream().mapToLong(Long::longValue).toArray()),
                    maxBytes);
        }
        try {
            declared.check(
                    initial.digits() == null ? initial.type().dtype() : null,
                    initial.type().shape());
            if (declared.dtype() != null) {
                var _ = initial.loader().load(declared.dtype(), Allocator.HEAP);
            }
        } catch (Problem problem) {
            throw Problem.invalid(
                    "The initial value of the state '%s' does not fit the pipeline. %s",
                    state.name(), problem.detail());
        }
        return new BoundState(state, declared, initial);
    }

    /** The input for a key that has this state, or has none yet. Throws a {@link Problem} if the pipeline has changed to one that cannot take it. */
    EncodedTensor inputOf(@Nullable Tensor kept) {
        if (kept == null) {
            return initial;
        }
        try {
            declared.check(kept.type().dtype(), kept.type().shape());
        } catch (Problem problem) {
            throw Problem.of(
                    Code.CONFLICT,
                    "The state '%s' that the keys have no longer fits the pipeline. %s",
                    state.name(),
                    problem.detail());
        }
        return new EncodedTensor(kept.type(), null, (_, _) -> kept.data());
    }

    /** Throws a {@link Problem} unless the pipeline can take an output of this type at the key's next record. */
    void requireFit(TensorType next) {
        try {
            declared.check(next.dtype(), next.shape());
        } catch (Problem problem) {
            throw Problem.invalid(
                    "The output '%s' cannot be the next value of the state '%s'. %s",
                    state.next(), state.name(), problem.detail());
        }
    }

    /** Throws a {@link Problem} if a record would spoil its key for good. An element that began as infinite, as a running minimum does, may keep that value. */
    void requireFinite(EncodedTensor before, Tensor next) {
        DType dtype = next.type().dtype();
        if (!state.mustStayFinite() || !dtype.isInexact()) {
            return;
        }
        long parts = next.data().byteSize() / dtype.realPart().sizeBytes();
        for (long part = 0; part < parts; part++) {
            double value = Elements.real(next.data(), dtype.realPart(), part);
            if (!Double.isFinite(value) && Double.compare(value, elementOf(before, next.type(), part)) != 0) {
                throw Problem.of(
                        Code.NON_FINITE,
                        "The record would make the state '%s' NaN or infinite. To allow that, give the state \"finite\": false.",
                        state.name());
            }
        }
    }

    /** If the state has changed its type, as one number does when it meets an array, its first element stands for all. */
    private static double elementOf(EncodedTensor before, TensorType next, long part) {
        TensorType type = before.type();
        boolean isAlike = type.shape().equals(next.shape())
                && type.dtype().isComplex() == next.dtype().isComplex();
        return type.sizeBytes() == 0
                ? 0
                : Elements.real(
                        before.loader().load(type.dtype(), Allocator.HEAP),
                        type.dtype().realPart(),
                        isAlike ? part : 0);
    }

    private static EncodedTensor filled(EncodedTensor number, Shape shape, long maxBytes) {
        if (shape.elementCount() > maxBytes) {
            throw Problem.tooLarge(
                    "A state of shape %s would have more than %d bytes (WARPLINE_KAFKA_MAX_RESULT_SIZE).",
                    shape, maxBytes);
        }
        return new EncodedTensor(new TensorType(number.type().dtype(), shape), number.digits(), (dtype, allocator) -> {
                    MemorySegment element = number.loader().load(dtype, allocator);
                    MemorySegment all = allocator.allocate(shape.elementCount() * element.byteSize());
                    for (long offset = 0; offset < all.byteSize(); offset += element.byteSize()) {
                        MemorySegment.copy(element, 0, all, offset, element.byteSize());
                    }
                    return all;
                })
                .shared();
    }
}
