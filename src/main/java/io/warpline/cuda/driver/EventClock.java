package io.warpline.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.warpline.device.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;

/** Reads the time between events, for one thread. JCuda binds only the driver's older function, which takes microseconds. */
public final class EventClock {
    private static final String OLDER = "cuEventElapsedTime";

    /** From CUDA 12.8 on. */
    private static final String NEWER = OLDER + "_v2";

    private final MemorySegment millis = Arena.ofAuto().allocate(JAVA_FLOAT);
    private final NativeFunction elapsedTime;

    public EventClock() {
        SymbolLookup driver = NativeLibraries.open(NativeLibraries.DRIVER).orElseThrow();
        this.elapsedTime = new NativeFunction(driver, driver.find(NEWER).isPresent() ? NEWER : OLDER, "i:pll");
    }

    /** The stream must be past both. */
    public long nanosBetween(Event start, Event end) {
        Driver.check((int) elapsedTime.call(millis, start.address(), end.address()));
        return (long) (millis.get(JAVA_FLOAT, 0) * 1e6);
    }
}
