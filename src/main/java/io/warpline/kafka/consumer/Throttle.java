package io.warpline.kafka.consumer;

import java.util.concurrent.atomic.AtomicLong;

/** Says when the consumer must pause: while too many bytes of records are unanswered, or while it is halted. */
final class Throttle {
    private final long limitBytes;
    private final AtomicLong heldBytes = new AtomicLong();
    private volatile boolean isHalted;
    private boolean isFull;

    Throttle(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Takes a negative number for records that are done with. */
    void add(long sizeBytes) {
        heldBytes.addAndGet(sizeBytes);
    }

    void halt(boolean halted) {
        isHalted = halted;
    }

    long heldBytes() {
        return heldBytes.get();
    }

    /** For the polling thread alone. */
    boolean shouldPause() {
        isFull = heldBytes.get() > (isFull ? limitBytes / 2 : limitBytes);
        return isFull || isHalted;
    }
}
