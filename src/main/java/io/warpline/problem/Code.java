package io.warpline.problem;

/** Why a job has no result. One code feeds the problem document, the HTTP status and the logs. */
public enum Code {
    MALFORMED(400, "The body cannot be read"),
    INVALID_ARGUMENT(400, "An input or parameter is not valid"),
    UNAUTHENTICATED(401, "A valid key or token is needed"),
    FORBIDDEN(403, "The request is not allowed"),
    NOT_FOUND(404, "Not found"),
    METHOD_NOT_ALLOWED(405, "The route does not take this method"),
    NOT_ACCEPTABLE(406, "No acceptable format"),
    REQUEST_TIMEOUT(408, "The body stopped arriving"),
    CONFLICT(409, "The request conflicts with the present state"),
    PRECONDITION_FAILED(412, "The condition of the request does not hold"),
    TOO_LARGE(413, "The job is past a limit"),
    UNSUPPORTED_FORMAT(415, "The format is not supported"),
    SINGULAR(422, "A matrix is singular"),
    NOT_POSITIVE_DEFINITE(422, "A matrix is not positive definite"),
    NON_FINITE(422, "A matrix holds NaN or infinity"),
    NO_CONVERGENCE(422, "A factorisation did not converge"),
    KEY_REUSED(422, "The idempotency key names another job"),
    OVERLOADED(429, "The service is full"),
    INTERNAL(500, "The service failed"),
    UNAVAILABLE(503, "The service cannot run jobs"),
    DEADLINE_EXCEEDED(504, "The job ran out of time"),
    INSUFFICIENT_STORAGE(507, "The store cannot be written");

    private final int status;
    private final String title;

    Code(int status, String title) {
        this.status = status;
        this.title = title;
    }

    public int status() {
        return status;
    }

    public String title() {
        return title;
    }

    /** The name that clients match on. */
    public String label() {
        Code named = this == NOT_ACCEPTABLE ? UNSUPPORTED_FORMAT : this;
        return Names.lower(named.name()).replace('_', '-');
    }

    /** Whether the same job may succeed if it is sent again later. */
    public boolean isRetryable() {
        return this == OVERLOADED || this == UNAVAILABLE;
    }
}
