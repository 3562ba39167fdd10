package io.warpline.service.admission;

import io.warpline.engine.Estimate;
import io.warpline.plan.Explanation;

/** How a job would run. */
public record PlanReport(Explanation explanation, Estimate estimate) {}
