package io.warpline.plan;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;

/** How the data of one of a plan's buffers can fail the job. */
public sealed interface Failure {
    /** Throws the {@link Problem}, if the data has one. */
    void test(MemorySegment data);

    /** The data is an {@link ItemStatus} for each matrix of an input. */
    record OfItems(String input) implements Failure {
        @Override
        public void test(MemorySegment statuses) {
            ItemStatus.requireNoFailure(statuses, input);
        }
    }

    /** The data is a loop's condition at its last test. */
    record OfLoop(long maxTrips) implements Failure {
        @Override
        public void test(MemorySegment condition) {
            if (condition.get(JAVA_BYTE, 0) != 0) {
                throw Problem.of(
                        Code.NO_CONVERGENCE,
                        "The loop's condition still held after max_trips, which is %d. Raise that or, to stop early without an error, count the trips and add the count to the condition.",
                        maxTrips);
            }
        }
    }

    /** The data is a flag that says that the job's input is not valid. A job that was split has one for each part. */
    record OfJob(String detail) implements Failure {
        @Override
        public void test(MemorySegment flags) {
            for (byte flag : flags.toArray(JAVA_BYTE)) {
                if (flag != 0) {
                    throw Problem.invalid("%s", detail);
                }
            }
        }
    }
}
