package io.warpline.job;

import io.warpline.tensor.TensorType;
import java.util.List;

/** Where in shared memory a job wants the outputs that it returns: its document's field {@code into}. */
public sealed interface Destination {
    /** The place of one output. */
    record Place(TensorType type, RegionRange range) {}

    /** A place for each, in their order. */
    record Places(List<Place> places) implements Destination {}

    /** Room for all, for a client that does not know their types. If they do not fit, they come in the answer. */
    record Room(RegionRange range) implements Destination {}
}
