package io.warpline.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.device.NativeFunction;
import io.warpline.device.Sensor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One GPU's sensors, through the driver's management library. Jobs do not need it, so it is loaded at the first reading, and
 * whatever it lacks is only left out.
 */
public final class Nvml {
    private static final Logger LOG = Logger.getLogger(Nvml.class);
    private static final String LIBRARY = "libnvidia-ml.so.1";

    /** A scrape asks once for each series, and the driver takes milliseconds to answer. */
    private static final Duration FRESHNESS = Duration.ofMillis(500);

    private static final int CORE_TEMPERATURE = 0;

    /** {@code nvmlMemory_v2_t} has a version word, then the total, reserved, free and used bytes. Unlike the first, it agrees with nvidia-smi. */
    private static final int MEMORY_BYTES = 40;

    private static final int MEMORY_VERSION = MEMORY_BYTES | (2 << 24);
    private static final int TOTAL_INDEX = 1;
    private static final int USED_INDEX = 4;

    private final String uuid;
    private final String boardUuid;

    @GuardedBy("this")
    private @Nullable Supplier<Map<Sensor, Double>> card;

    @GuardedBy("this")
    private Map<Sensor, Double> readings = Map.of();

    @GuardedBy("this")
    private long readAtNanos = System.nanoTime() - FRESHNESS.toNanos();

    /** By UUID, since NVML numbers the cards in an order of its own. A MIG instance has its own memory, and its board's other readings. */
    public Nvml(String uuid, String boardUuid) {
        this.uuid = uuid;
        this.boardUuid = boardUuid;
    }

    public synchronized Map<Sensor, Double> read() {
        if (card == null) {
            card = open();
        }
        if (System.nanoTime() - readAtNanos >= FRESHNESS.toNanos()) {
            readings = card.get();
            readAtNanos = System.nanoTime();
        }
        return readings;
    }

    private Supplier<Map<Sensor, Double>> open() {
        try {
            return new Sensors(
                    NativeLibraries.open(LIBRARY).orElseThrow(() -> new IllegalStateException(LIBRARY + " is missing")),
                    uuid,
                    boardUuid);
        } catch (RuntimeException e) {
            LOG.warnf(
                    "The utilisation, temperature and power of %s cannot be read. A container needs the driver capability 'utility'. The cause: %s",
                    uuid, e.getMessage());
            return Map::of;
        }
    }

    private static final class Sensors extends Library implements Supplier<Map<Sensor, Double>> {
        private static final int OUT_OF_MEMORY = 20;

        private final NativeFunction utilization = bind("nvmlDeviceGetUtilizationRates", "lp");
        private final NativeFunction memory = bind("nvmlDeviceGetMemoryInfo_v2", "lp");
        private final NativeFunction temperature = bind("nvmlDeviceGetTemperature", "lip");
        private final NativeFunction power = bind("nvmlDeviceGetPowerUsage", "lp");
        private final NativeFunction powerLimit = bind("nvmlDeviceGetEnforcedPowerLimit", "lp");
        private final long instance;
        private final long handle;

        Sensors(SymbolLookup symbols, String uuid, String boardUuid) {
            super(symbols, OUT_OF_MEMORY);
            call(bind("nvmlInit_v2", ""));
            NativeFunction find = bind("nvmlDeviceGetHandleByUUID", "pp");
            instance = query(find, Arena.ofAuto().allocateFrom(uuid));
            handle = query(find, Arena.ofAuto().allocateFrom(boardUuid));
        }

        @Override
        public Map<Sensor, Double> get() {
            Map<Sensor, Double> found = new EnumMap<>(Sensor.class);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment result = arena.allocate(MEMORY_BYTES, Long.BYTES);
                if (utilization.call(handle, result) == 0) {
                    found.put(Sensor.UTILIZATION, result.get(JAVA_INT, 0) / 100.0);
                }
                if (temperature.call(handle, CORE_TEMPERATURE, result) == 0) {
                    found.put(Sensor.TEMPERATURE_CELSIUS, (double) result.get(JAVA_INT, 0));
                }
                if (power.call(handle, result) == 0) {
                    found.put(Sensor.POWER_WATTS, result.get(JAVA_INT, 0) / 1000.0);
                }
                if (powerLimit.call(handle, result) == 0) {
                    found.put(Sensor.POWER_LIMIT_WATTS, result.get(JAVA_INT, 0) / 1000.0);
                }
                result.set(JAVA_INT, 0, MEMORY_VERSION);
                if (memory.call(instance, result) == 0) {
                    found.put(Sensor.MEMORY_TOTAL_BYTES, (double) result.getAtIndex(JAVA_LONG, TOTAL_INDEX));
                    found.put(Sensor.MEMORY_USED_BYTES, (double) result.getAtIndex(JAVA_LONG, USED_INDEX));
                }
            }
            return Collections.unmodifiableMap(found);
        }
    }
}
