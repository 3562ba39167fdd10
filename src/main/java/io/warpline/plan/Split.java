package io.warpline.plan;

import java.util.List;

/**
 * A way to run a job in parts along one axis. Each part is planned like a job of its own, with shorter inputs. If a step
 * folds the axis away, the parts leave states, and a last stage combines those and runs the steps that follow.
 *
 * <p>The stages read and write the job's host buffers, which are numbered: the whole plan's inputs, then its downloads,
 * then the states.
 */
public interface Split {
    /** How much of a buffer a stage takes. */
    enum Share {
        WHOLE,
        /** The part's own items. */
        ITEMS,
        /** One entry, of as many as there are parts. */
        ENTRY
    }

    /** In memory the buffer is {@code runs} times all the items or entries, each of {@code itemBytes}. */
    record Portion(int buffer, Share share, long runs, long itemBytes) {}

    /** A plan, with a portion for each of its inputs and downloads. */
    record Stage(Plan plan, List<Portion> inputs, List<Portion> downloads) {}

    /** The number of items. */
    long length();

    /** Whether the parts leave states to {@link #combine}. */
    boolean isFolded();

    /** Whether no step folds the axis, but it lies within the items of a fused kernel. The parts then get other kernels, and other last bits. */
    boolean cutsIntoItems();

    /** Whether the parts take a stored tensor from the host, each its own items. */
    boolean cutsStoredTensor();

    /** The stage of a part with so many items. */
    Stage part(long items);

    /** The last stage of a job that has so many parts. */
    Stage combine(long parts);
}
