package io.warpline.job;

/** Takes the tensors that a reader finds in a body. */
public interface InputSink {
    /** Reads a tensor's type. Its problems speak of the tensor as "it". */
    interface Description<E extends Exception> {
        JobInput read() throws E;
    }

    /** The name of the input at a position, for formats that have no names. */
    String inputAt(int position);

    <E extends Exception> void input(String name, Description<E> description) throws E;
}
