package io.warpline.wire;

/** What a body gives for an input: a tensor, or the name of a stored one. */
sealed interface WireInput permits WireTensor, TensorReference {}
