package io.warpline.service.registry;

/** What a name stands for now, and whether it stood for something else before. */
public record Saved<T>(T entry, boolean replaced) {}
