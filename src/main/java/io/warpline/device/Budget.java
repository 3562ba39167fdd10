package io.warpline.device;

import java.util.concurrent.atomic.AtomicLong;

/** A limit on something that jobs in flight share. It refuses at once; nothing waits for it. */
public final class Budget {
    private final long limit;
    private final AtomicLong used = new AtomicLong();

    public Budget(long limit) {
        this.limit = limit;
    }

    public boolean tryTake(long amount) {
        long before;
        do {
            before = used.get();
            if (amount > limit - before) {
                return false;
            }
        } while (!used.compareAndSet(before, before + amount));
        return true;
    }

    public void giveBack(long amount) {
        used.addAndGet(-amount);
    }

    public long limit() {
        return limit;
    }

    public long used() {
        return used.get();
    }
}
