package io.warpline.cpu;

import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;

/** Reads single elements of a value, converted to another dtype. */
final class Source {
    private final MemorySegment data;
    private final Column loaded;
    private final Column converted;

    Source(Frame frame, Buffer value, DType dtype) {
        this.data = CpuDevice.segment(frame, value);
        this.loaded = new Column(value.dtype(), 1);
        this.converted = new Column(dtype, 1);
    }

    /** A column whose one slot holds the element until the next call. */
    Column at(long index) {
        loaded.load(0, data, index);
        converted.convert(0, loaded, 0);
        return converted;
    }
}
