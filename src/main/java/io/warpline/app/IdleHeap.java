package io.warpline.app;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** G1 shrinks its heap only when it collects, which an idle service never makes it do. So the heap would stay as load left it. */
final class IdleHeap {
    private static final String OPTION = "G1PeriodicGCInterval";
    private static final Duration COLLECT_AFTER = Duration.ofMinutes(1);

    private IdleHeap() {}

    /** An operator's own choice stands. */
    static void giveBackWhenIdle() {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (jvm.getVMOption(OPTION).getOrigin() == VMOption.Origin.DEFAULT) {
            jvm.setVMOption(OPTION, Long.toString(COLLECT_AFTER.toMillis()));
        }
    }
}
