package io.warpline.cuda;

import io.warpline.cuda.driver.Event;
import io.warpline.cuda.driver.EventClock;
import io.warpline.device.Lane;
import java.util.List;

/** The events around a launch's upload, its computation and its download. */
record Phases(Event started, Event uploaded, Event computed, Event downloaded) implements AutoCloseable {
    static Phases create() {
        return new Phases(new Event(false), new Event(false), new Event(false), new Event(false));
    }

    /** The device must be past them all. On different streams, the end of a phase with nothing to do can come early. */
    Lane.Timings timings(EventClock clock) {
        return new Lane.Timings(
                Math.max(0, clock.nanosBetween(started, uploaded)),
                Math.max(0, clock.nanosBetween(uploaded, computed)),
                Math.max(0, clock.nanosBetween(computed, downloaded)));
    }

    @Override
    public void close() {
        List.of(started, uploaded, computed, downloaded).forEach(Event::close);
    }
}
