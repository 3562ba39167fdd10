package io.warpline.plan;

/** Where one of a plan's inputs or outputs lies outside a launch. Whether merged jobs share it is its buffer's to say. */
public record Binding(Buffer buffer, Place place) {
    public enum Place {
        /** In the job's own host memory, from which it is uploaded, or to which it is downloaded. */
        HOST,
        /** In a tensor that outlives the launch on the device: a stored input, or an output that is kept. */
        DEVICE
    }

    public boolean isOnDevice() {
        return place == Place.DEVICE;
    }
}
