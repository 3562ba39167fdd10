package bench;

import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** Writes {@link Readings} as fast as it can: {@code BROKER TOPIC KEYS VALUES_FILE FIRST END}. */
public final class LoadTopic {
    private LoadTopic() {}

    public static void main(String[] arguments) throws Exception {
        Readings readings = Readings.of(arguments[1], arguments[2], arguments[3]);
        int end = Integer.parseInt(arguments[5]);
        AtomicReference<Exception> firstFailure = new AtomicReference<>();
        try (var producer = new Clients(arguments[0]).producer(Map.of())) {
            for (int number = Integer.parseInt(arguments[4]); number < end; number++) {
                var _ = producer.send(readings.get(number), (_, failure) -> firstFailure.compareAndSet(null, failure));
            }
        }
        if (firstFailure.get() != null) {
            throw firstFailure.get();
        }
    }
}
