package io.warpline.plan;

/**
 * The instructions of a plan from {@code first} up to {@code end}, which repeat. Those before the test compute the condition. The loop
 * ends at the test, once no job is left in it, and otherwise goes on through the rest and back to the first.
 *
 * @param test the place of its {@code primitive}
 */
public record Loop(int first, int test, int end, Primitive.LoopTest primitive) {
    /** Whether every job takes exactly {@link #maxTrips}. */
    public boolean isCounted() {
        return !primitive.hasCondition();
    }

    public long maxTrips() {
        return primitive.maxTrips();
    }

    /** The first instruction after the test. */
    public int body() {
        return test + 1;
    }
}
