package io.warpline.plan;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The loops among a plan's instructions. One within another lies wholly before or after that one's test, and starts later. */
public final class Loops {
    /** What a walk over some instructions meets, in order. */
    public interface Visitor {
        /** Instructions that hold no loop. */
        void straight(int first, int end);

        void loop(Loop loop);
    }

    private final NavigableMap<Integer, Loop> byFirst = new TreeMap<>();
    private final Map<Integer, Loop> byTest = new HashMap<>();
    private final double[] mostRuns;

    public Loops(List<Primitive> primitives) {
        this.mostRuns = new double[primitives.size()];
        Arrays.fill(mostRuns, 1);
        for (int index = 0; index < primitives.size(); index++) {
            if (primitives.get(index) instanceof Primitive.LoopTest test) {
                Loop loop = new Loop(index - test.before(), index, index + 1 + test.after(), test);
                byFirst.put(loop.first(), loop);
                byTest.put(index, loop);
                for (int inside = loop.first(); inside < loop.end(); inside++) {
                    mostRuns[inside] *= (double) test.maxTrips() + (inside < loop.body() ? 1 : 0);
                }
            }
        }
    }

    /** In the order of their first instructions. */
    public List<Loop> all() {
        return List.copyOf(byFirst.values());
    }

    /** How often an instruction runs if every loop takes all its trips. */
    public double mostRunsOf(int instruction) {
        return mostRuns[instruction];
    }

    /** Visits all the instructions, or those on one side of a loop's test. It does not go into the loops that it meets. */
    public void walk(int first, int end, Visitor visitor) {
        int done = first;
        for (Loop loop = firstWithin(done, end); loop != null; loop = firstWithin(done, end)) {
            if (done < loop.first()) {
                visitor.straight(done, loop.first());
            }
            visitor.loop(loop);
            done = loop.end();
        }
        if (done < end) {
            visitor.straight(done, end);
        }
    }

    /** Visits a loop's first instructions and its test. */
    public void walkToTest(Loop loop, Visitor visitor) {
        walk(loop.first(), loop.test(), visitor);
        visitor.straight(loop.test(), loop.body());
    }

    /** The loop whose test is that instruction, if there is one. */
    public @Nullable Loop testedAt(int instruction) {
        return byTest.get(instruction);
    }

    private @Nullable Loop firstWithin(int first, int end) {
        for (Loop loop : byFirst.subMap(first, end).values()) {
            if (loop.test() < end) {
                return loop;
            }
        }
        return null;
    }
}
