package io.warpline.job;

/** What a body gives for an input: a tensor, or the name of a stored one. */
public sealed interface JobInput permits EncodedTensor, TensorReference {}
