package io.warpline.engine.schedule;

import io.warpline.device.Lane;
import io.warpline.device.Region;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.executable.Strategy;
import io.warpline.engine.memory.HostBuffer;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.plan.Binding;
import io.warpline.plan.Buffer;
import io.warpline.plan.Plan;
import io.warpline.plan.Split;
import io.warpline.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A job's tensors on the host, by the numbers that a {@link Split} gives them: inputs, downloads, then states. */
final class JobMemory {
    private static final int[] NO_PLACES = {};

    /** The outputs that are to be stored, in their order. The reservation holds them. */
    final List<SharedTensor> kept;

    private final Plan plan;
    private final int rows;
    private final List<Integer> keptOutputs;
    private final Reservation reservation;
    private final List<HostBuffer> reserved = new ArrayList<>();
    private final List<Supplier<MemorySegment>> results = new ArrayList<>();

    /** A tensor is checked each time it is asked for, which each part need not do. */
    private final Map<SharedTensor, MemorySegment> storedData = new HashMap<>();

    private List<MemorySegment> uploads = List.of();
    private List<SharedTensor> stored = List.of();
    private List<String> checkedSteps = List.of();

    /** Of a split job: each input's place among the uploads, or among the stored tensors. */
    private final int[] places;

    /**
     * Reserves room for all that comes back. Outputs that are to be stored but are downloaded go straight to their tensors, and the others
     * to their {@code targets}, if there are any. Checks and states never do, since they are read again.
     */
    JobMemory(
            Strategy strategy,
            int rows,
            Reservation reservation,
            List<SharedTensor> kept,
            List<MemorySegment> targets) {
        ChosenSplit split = strategy.split();
        this.plan = strategy.whole().plan();
        this.rows = rows;
        this.reservation = reservation;
        this.kept = kept;
        this.keptOutputs = strategy.keptOutputs();
        this.places = split == null ? NO_PLACES : placesOf(plan.inputs());
        Map<Integer, Long> entries = split == null ? Map.of() : split.entryBuffers();
        int first = plan.inputs().size();
        Iterator<MemorySegment> unused = targets.iterator();
        for (Buffer download : plan.downloads()) {
            int keptIndex = plan.keepsOutputs() ? -1 : keptIndexOf(results.size());
            if (keptIndex >= 0) {
                results.add(kept.get(keptIndex)::data);
            } else if (unused.hasNext()) {
                MemorySegment target = unused.next();
                results.add(() -> target);
            } else {
                reserve(entries.getOrDefault(first + results.size(), rows * download.sizeBytes()));
            }
        }
        entries.forEach((buffer, sizeBytes) -> {
            if (buffer >= first + plan.downloads().size()) {
                reserve(sizeBytes);
            }
        });
    }

    void setInputs(List<MemorySegment> sent, List<SharedTensor> shared, List<String> steps) {
        checkedSteps = steps;
        uploads = sent;
        stored = shared;
        // A lane serves every client, so whatever can be done at once is done here.
        for (HostBuffer result : reserved) {
            if (result.isSmall()) {
                var _ = result.segment();
            }
        }
    }

    /** The tensors of the whole plan's external buffers. */
    List<SharedTensor> external() {
        return plan.keepsOutputs()
                ? Stream.concat(stored.stream(), kept.stream()).toList()
                : stored;
    }

    /** Those of a stage's. */
    List<SharedTensor> external(Split.Stage stage) {
        return IntStream.range(0, stage.inputs().size())
                .filter(index -> stage.plan().inputs().get(index).isOnDevice())
                .mapToObj(index -> storedAt(stage.inputs().get(index).buffer()))
                .toList();
    }

    /** For the job as a whole. It may block while a pool grows. */
    synchronized Lane.Buffers buffers() {
        List<Region> up = new ArrayList<>(uploads.size());
        uploads.forEach(upload -> up.add(Region.of(upload)));
        List<Region> down = new ArrayList<>(results.size());
        results.forEach(result -> down.add(Region.of(result.get())));
        return new Lane.Buffers(up, down, rows, null);
    }

    synchronized List<Tensor> outputsOfRow(int row) {
        List<MemorySegment> own = downloads();
        for (int index = 0; index < own.size(); index++) {
            long sizeBytes = plan.downloads().get(index).sizeBytes();
            own.set(index, own.get(index).asSlice(row * sizeBytes, sizeBytes));
        }
        return plan.outputsOf(own, checkedSteps);
    }

    /** For one task of a split job. What every part computes alike, only the first delivers. */
    synchronized Lane.Buffers buffers(ChosenSplit split, long task) {
        Split.Stage stage = split.stageOf(task).planned();
        boolean isLaterPart = task > 0 && task < split.parts();
        Function<Split.Portion, Region> region = portion -> split.regionOf(portion, buffer(portion.buffer()), task);
        return new Lane.Buffers(
                IntStream.range(0, stage.inputs().size())
                        .filter(index -> !stage.plan().inputs().get(index).isOnDevice())
                        .mapToObj(stage.inputs()::get)
                        .map(region)
                        .toList(),
                stage.downloads().stream()
                        .map(portion -> isLaterPart && portion.share() == Split.Share.WHOLE
                                ? Region.NOWHERE
                                : region.apply(portion))
                        .toList());
    }

    /**
     * Frees the large inputs, so that a slow reader holds little but its results, and returns the outputs that are not stored.
     *
     * @throws Problem if the job's checks have failed
     */
    synchronized List<Tensor> finish() {
        reservation.freeLargeExcept(reserved);
        if (rows > 1) {
            return List.of();
        }
        List<Tensor> outputs = plan.outputsOf(downloads(), checkedSteps);
        if (kept.isEmpty() || plan.keepsOutputs()) {
            return outputs;
        }
        return IntStream.range(0, outputs.size())
                .filter(position -> keptIndexOf(position) < 0)
                .mapToObj(outputs::get)
                .toList();
    }

    private List<MemorySegment> downloads() {
        List<MemorySegment> downloads = new ArrayList<>(results.size());
        results.forEach(result -> downloads.add(result.get()));
        return downloads;
    }

    private MemorySegment buffer(int number) {
        if (number >= plan.inputs().size()) {
            return results.get(number - plan.inputs().size()).get();
        }
        Binding input = plan.inputs().get(number);
        return input.isOnDevice()
                ? storedData.computeIfAbsent(storedAt(number), SharedTensor::data)
                : uploads.get(places[number]);
    }

    private SharedTensor storedAt(int position) {
        return stored.get(places[position]);
    }

    /** Negative for an output that is returned. */
    private int keptIndexOf(int position) {
        return kept.isEmpty() ? -1 : Collections.binarySearch(keptOutputs, position);
    }

    private static int[] placesOf(List<Binding> inputs) {
        int[] places = new int[inputs.size()];
        int storedCount = 0;
        for (int position = 0; position < places.length; position++) {
            places[position] = inputs.get(position).isOnDevice() ? storedCount++ : position - storedCount;
        }
        return places;
    }

    private void reserve(long sizeBytes) {
        HostBuffer buffer = reservation.reserve(sizeBytes);
        reserved.add(buffer);
        results.add(buffer::segment);
    }
}
