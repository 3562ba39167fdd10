package io.warpline.service.background;

import io.warpline.service.admission.Admission;
import io.warpline.service.admission.Lifecycle;
import io.warpline.store.JobRecords;

/** What the background jobs of one source share. {@code semaphore} bounds the bytes of their tensors. */
record SourceContext(Admission admission, Lifecycle lifecycle, JobRecords records, ByteSemaphore semaphore) {}
