package io.warpline.engine;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.warpline.device.Device;
import io.warpline.device.Program;
import io.warpline.ops.Plan;
import io.warpline.ops.Planner;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides how each plan runs on these devices, whole or in parts, and remembers it. */
final class Routes {
    /**
     * How a plan runs.
     *
     * @param division null if it runs whole
     * @param prepared completes when every device can run it
     */
    record Route(Loaded whole, @Nullable Division division, CompletableFuture<?> prepared) {
        int weight() {
            return whole.plan().weight()
                    * (division == null ? 1 : 1 + (int) division.stages().count());
        }
    }

    private record Key(Plan plan, boolean keepsOutputs) {}

    private final List<Device> devices;
    private final List<Room> rooms;
    private final Divider divider;
    private final LoadingCache<Key, Route> known;

    Routes(List<Device> devices, List<Room> rooms, int largeLanes) {
        this.devices = devices;
        this.rooms = rooms;
        this.divider = new Divider(rooms, largeLanes, this::load);
        this.known = Caffeine.newBuilder()
                .maximumWeight(Planner.MAX_CACHED_WEIGHT)
                .<Key, Route>weigher((_, route) -> route.weight())
                .executor(Runnable::run)
                .build(this::find);
    }

    /** Throws a {@link Problem} if the plan can never run. */
    Route of(Plan plan, boolean keepsOutputs) {
        Key key = new Key(plan, keepsOutputs);
        Route route = known.get(key);
        if (route.prepared().isCompletedExceptionally()) {
            known.asMap().remove(key, route);
            return known.get(key);
        }
        return route;
    }

    /** Outputs that are to stay must be made on one device, unless none has room. */
    private Route find(Key key) {
        Loaded whole = load(key.keepsOutputs() ? key.plan().keepingOutputs() : key.plan());
        if (key.keepsOutputs() && !divider.fits(whole)) {
            return find(new Key(key.plan(), false));
        }
        Division division = key.keepsOutputs() ? null : divider.divide(whole).orElse(null);
        if (division == null && !divider.fits(whole)) {
            Room largest = Collections.max(rooms, Comparator.comparingLong(Room::largeCapacityBytes));
            throw Problem.tooLarge(
                    "The job needs %s of device memory and cannot be cut into parts that fit the %s that a device has for one. Send a smaller job, or raise WARPLINE_DEVICE_MEMORY.",
                    ByteSizes.describe(largest.neededBytes(whole)), ByteSizes.describe(largest.largeCapacityBytes()));
        }
        Stream<Loaded> running =
                division == null ? Stream.of(whole) : division.stages().map(Division.Stage::loaded);
        return new Route(
                whole,
                division,
                CompletableFuture.allOf(running.flatMap(loaded -> loaded.programs().stream())
                        .map(Program::prepare)
                        .toArray(CompletableFuture<?>[]::new)));
    }

    private Loaded load(Plan plan) {
        return Loaded.of(plan, devices, rooms);
    }
}
