package io.warpline.ops;

/**
 * How large a routine is, with all the pipelines that it calls written out.
 *
 * @param steps how many built-in operations it runs
 * @param attachments how many tensors its steps bring along. They follow the inputs.
 * @param references its own inputs and outputs, and those of each step at any depth
 */
public record Extent(int steps, int attachments, int references) {
    public Extent plus(Extent other) {
        return new Extent(steps + other.steps, attachments + other.attachments, references + other.references);
    }
}
