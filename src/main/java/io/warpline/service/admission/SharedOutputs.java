package io.warpline.service.admission;

import io.warpline.job.Destination;
import io.warpline.job.RegionRange;
import io.warpline.plan.BoundPlan;
import io.warpline.problem.Problem;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds each returned output's place in shared memory. */
final class SharedOutputs {
    /** Within the room, each output begins at a multiple of this. */
    private static final long ALIGNMENT = 256;

    private SharedOutputs() {}

    /**
     * One for each output that is not kept, or none if they come in the answer.
     *
     * @throws Problem if the job's places are not those of its outputs
     */
    static List<Destination.Place> of(@Nullable Destination destination, BoundPlan plan, KeptOutputs kept) {
        if (destination == null) {
            return List.of();
        }
        List<Integer> returned = IntStream.range(0, plan.outputNames().size())
                .filter(position -> !kept.positions().contains(position))
                .boxed()
                .toList();
        return switch (destination) {
            case Destination.Places(List<Destination.Place> places) -> checked(places, plan, returned);
            case Destination.Room(RegionRange room) -> laidOut(room, plan, returned);
        };
    }

    private static List<Destination.Place> checked(
            List<Destination.Place> places, BoundPlan plan, List<Integer> returned) {
        if (places.size() != returned.size()) {
            throw Problem.invalid(
                    "The job needs a place for each output that it returns, which is %d, but has %d.",
                    returned.size(), places.size());
        }
        for (int index = 0; index < places.size(); index++) {
            int position = returned.get(index);
            String name = Problem.quote(plan.outputNames().get(position));
            if (plan.trueLengths().covers(position)) {
                throw Problem.invalid(
                        "The length of the output %s depends on the data, so it cannot have a place in a region.",
                        name);
            }
            TensorType type = plan.leastTypeOf(position);
            TensorType given = places.get(index).type();
            if (!given.equals(type)) {
                throw Problem.invalid(
                        "The output %s is %s of shape %s, but its place is for %s of shape %s.",
                        name, type.dtype().label(), type.shape(), given.dtype().label(), given.shape());
            }
        }
        return places;
    }

    private static List<Destination.Place> laidOut(RegionRange room, BoundPlan plan, List<Integer> returned) {
        List<Destination.Place> places = new ArrayList<>();
        long start = 0;
        for (int position : returned) {
            TensorType type = plan.leastTypeOf(position);
            if (plan.trueLengths().covers(position)
                    || type.sizeBytes() > room.memory().byteSize() - start) {
                return List.of();
            }
            places.add(new Destination.Place(type, room.slice(start, type.sizeBytes())));
            start += Math.ceilDiv(type.sizeBytes(), ALIGNMENT) * ALIGNMENT;
        }
        return places;
    }
}
