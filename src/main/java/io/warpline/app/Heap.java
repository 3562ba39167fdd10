package io.warpline.app;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** What the service asks of the garbage collector, since {@code java -jar} must need no flags. */
final class Heap {
    private static final String OPTION = "G1PeriodicGCInterval";
    private static final Duration COLLECT_AFTER = Duration.ofMinutes(1);

    private Heap() {}

    /** Until they are old, the objects of start-up are copied in every pause, which makes the first fifteen several times as long. */
    static void settle() {
        System.gc();
    }

    /** G1 shrinks its heap only when it collects, which an idle service never makes it do. An operator's own choice stands. */
    static void giveBackWhenIdle() {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (jvm.getVMOption(OPTION).getOrigin() == VMOption.Origin.DEFAULT) {
            jvm.setVMOption(OPTION, Long.toString(COLLECT_AFTER.toMillis()));
        }
    }
}
