package io.warpline.service;

/** The front door that a job came through. */
public enum JobSource {
    HTTP,
    KAFKA
}
