package io.warpline.device;

/** The service cannot start as it is set up. The message gives the cause and its remedy. */
public class StartupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String reason;

    public StartupException(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    public String reason() {
        return reason;
    }
}
