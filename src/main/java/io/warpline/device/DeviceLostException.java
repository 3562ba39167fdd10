package io.warpline.device;

/** The device is unusable until the process restarts, as opposed to one job having failed on it. */
public final class DeviceLostException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DeviceLostException(String message) {
        super(message);
    }
}
