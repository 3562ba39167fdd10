package io.warpline.cpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Primitive;
import java.lang.foreign.MemorySegment;

/** Runs a {@link Primitive.LoopTest}. */
final class LoopTests {
    private LoopTests() {}

    static Loop over(Primitive.LoopTest test, Frame frame) {
        return new Loop(frame.jobs(), Loop.Body.ofEach(job -> test(test, frame, job)));
    }

    /** Whether the last test has left any job in the loop. */
    static boolean goesOn(Primitive.LoopTest test, Frame frame) {
        MemorySegment counters = Segments.of(frame, test.counter());
        for (int job = 0; job < frame.jobs(); job++) {
            if (counters.getAtIndex(JAVA_LONG, job) > 0) {
                return true;
            }
        }
        return false;
    }

    private static void test(Primitive.LoopTest test, Frame frame, long job) {
        MemorySegment counter = shareOf(frame, test.counter(), job);
        long count = counter.get(JAVA_LONG, 0);
        if (count <= 0) {
            return;
        }
        boolean holds = !test.hasCondition()
                || shareOf(frame, test.values().getFirst(), job).get(JAVA_BYTE, 0) != 0;
        long left = holds ? count - 1 : 0;
        counter.set(JAVA_LONG, 0, left);
        for (int index = 0; left == 0 && index < test.values().size(); index++) {
            shareOf(frame, test.results().get(index), job)
                    .copyFrom(shareOf(frame, test.values().get(index), job));
        }
    }

    private static MemorySegment shareOf(Frame frame, Buffer buffer, long job) {
        return Segments.of(frame, buffer).asSlice(buffer.isShared() ? 0 : job * buffer.sizeBytes(), buffer.sizeBytes());
    }
}
