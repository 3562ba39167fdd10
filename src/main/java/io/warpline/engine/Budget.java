package io.warpline.engine;

import java.util.concurrent.atomic.AtomicLong;

/** A limit on something that jobs in flight share. It refuses at once; nothing waits for it. */
final class Budget {
    private final long limit;
    private final AtomicLong used = new AtomicLong();

    Budget(long limit) {
        this.limit = limit;
    }

    boolean tryTake(long amount) {
        long before;
        do {
            before = used.get();
            if (amount > limit - before) {
                return false;
            }
        } while (!used.compareAndSet(before, before + amount));
        return true;
    }

    void giveBack(long amount) {
        used.addAndGet(-amount);
    }

    long limit() {
        return limit;
    }

    long used() {
        return used.get();
    }
}
