package io.warpline.service.accounting;

import io.warpline.device.Budget;
import io.warpline.engine.memory.HostShare;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One tenant's share of this process, and what it has done with it.
 *
 * @param label what stands for it in the metrics
 * @param waits its clients that wait for asynchronous jobs
 * @param claims its asynchronous jobs that this process has claimed
 */
public record Tenant(
        String name, String label, HostShare memory, Budget waits, AtomicInteger claims, Activity activity) {
    Tenant(String name, String label, HostShare memory, Budget waits) {
        this(name, label, memory, waits, new AtomicInteger(), new Activity());
    }
}
