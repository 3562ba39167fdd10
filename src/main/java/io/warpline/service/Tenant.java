package io.warpline.service;

import io.warpline.device.Budget;
import io.warpline.engine.memory.HostShare;
import java.util.concurrent.atomic.AtomicInteger;

/** One tenant's share of this process, and what it has done with it. */
final class Tenant {
    final String name;

    /** What stands for it in the metrics. */
    final String label;

    final HostShare memory;

    /** Its clients that wait for asynchronous jobs. */
    final Budget waits;

    /** Its asynchronous jobs that this process has claimed. */
    final AtomicInteger claims = new AtomicInteger();

    final Activity activity = new Activity();

    Tenant(String name, String label, HostShare memory, Budget waits) {
        this.name = name;
        this.label = label;
        this.memory = memory;
        this.waits = waits;
    }
}
