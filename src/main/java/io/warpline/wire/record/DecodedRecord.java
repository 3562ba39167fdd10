package io.warpline.wire.record;

import io.warpline.job.EncodedTensor;
import java.util.List;

/**
 * What a stream takes from one record. No element is decoded until its tensor is loaded.
 *
 * @param inputs in the order of the stream's inputs
 * @param copies the JSON text of each of the stream's copied fields, in their order
 */
public record DecodedRecord(List<EncodedTensor> inputs, List<String> copies) {}
