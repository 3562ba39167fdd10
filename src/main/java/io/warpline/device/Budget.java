package io.warpline.device;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A limit on something that jobs in flight share. It refuses at once; nothing waits for it. */
public final class Budget {
    private final long limit;
    private final AtomicLong used = new AtomicLong();

    private final @Nullable Budget whole;

    public Budget(long limit) {
        this(limit, null);
    }

    private Budget(long limit, @Nullable Budget whole) {
        this.limit = limit;
        this.whole = whole;
    }

    /** A lower limit for one user. What is taken from it is taken from this one too. */
    public Budget part(int percent) {
        return percent == 100 ? this : new Budget(Math.max(1, (long) (limit * (percent / 100.0))), this);
    }

    public boolean tryTake(long amount) {
        long before;
        do {
            before = used.get();
            if (amount > limit - before) {
                return false;
            }
        } while (!used.compareAndSet(before, before + amount));
        if (whole != null && !whole.tryTake(amount)) {
            used.addAndGet(-amount);
            return false;
        }
        return true;
    }

    public void giveBack(long amount) {
        used.addAndGet(-amount);
        if (whole != null) {
            whole.giveBack(amount);
        }
    }

    /** Names the setting behind this limit for a refusal, with that of the share if this is a part. */
    public String describe(String setting) {
        return whole == null ? setting : setting + " and WARPLINE_TENANT_SHARE";
    }

    public long limit() {
        return limit;
    }

    public long used() {
        return used.get();
    }
}
