package io.warpline.problem;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Whether something that the service depends on is down. It logs when that changes, and not for each failure. */
public final class Outage {
    private static final Logger LOG = Logger.getLogger(Outage.class);

    private static final String UNREACHED = "It has not answered yet.";

    private final String dependency;
    private final AtomicReference<@Nullable String> cause = new AtomicReference<>();
    private final long quietNanos;
    private volatile long failedAtNanos;

    public Outage(String dependency) {
        this(dependency, Duration.ZERO);
    }

    /** For something that can fail in part. It counts as up only once nothing has failed for {@code quietTime}. */
    public Outage(String dependency, Duration quietTime) {
        this.dependency = dependency;
        this.quietNanos = quietTime.toNanos();
        this.failedAtNanos = System.nanoTime();
    }

    /** For something that counts as down until it first answers. */
    public static Outage untilReached(String dependency) {
        Outage outage = new Outage(dependency);
        outage.cause.set(UNREACHED);
        return outage;
    }

    public String dependency() {
        return dependency;
    }

    /** Null while it works. */
    public @Nullable String cause() {
        return cause.get();
    }

    public void begin(Throwable failure) {
        begin(ExceptionUtils.getRootCauseMessage(failure));
    }

    public void begin(String reason) {
        failedAtNanos = System.nanoTime();
        String before = cause.getAndSet(reason);
        if (before == null || before.equals(UNREACHED)) {
            LOG.warnf("Down: %s. %s", dependency, reason);
        }
    }

    public void end() {
        if (cause.get() != null && System.nanoTime() - failedAtNanos >= quietNanos && cause.getAndSet(null) != null) {
            LOG.infof("Up: %s.", dependency);
        }
    }
}
