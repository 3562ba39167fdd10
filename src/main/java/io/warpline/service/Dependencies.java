package io.warpline.service;

import io.warpline.problem.Outage;
import java.util.List;

/** Whatever the service can be ready without: its store and, if it has one, its broker. */
public record Dependencies(List<Outage> outages) {}
