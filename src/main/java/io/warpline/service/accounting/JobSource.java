package io.warpline.service.accounting;

import io.warpline.problem.Names;

/** The front door that a job came through. */
public enum JobSource {
    HTTP,
    KAFKA;

    public String label() {
        return Names.lower(name());
    }
}
