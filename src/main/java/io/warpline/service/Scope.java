package io.warpline.service;

import static java.util.Objects.requireNonNull;

import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.job.LinkedRoutine;
import io.warpline.problem.Problem;
import io.warpline.store.JobOrder;
import java.util.HashMap;
import java.util.Map;

/** What the names in a job stand for, if it may run later or elsewhere. */
interface Scope extends LinkedRoutine.Library {
    /** {@code lease} holds it from now on. It may block. */
    SharedTensor tensor(String name, Reservation lease);

    /** The shelves as they are now. It notes each version that it hands out. */
    final class Present implements Scope {
        final Map<String, String> pipelineVersions = new HashMap<>();
        final Map<String, String> tensorVersions = new HashMap<>();
        private final PipelineShelf.Edition pipelines;
        private final TensorShelf tensors;

        Present(Shelves shelves, String tenant) {
            this.pipelines = shelves.pipelinesOf(tenant).edition();
            this.tensors = shelves.tensorsOf(tenant);
        }

        @Override
        public LinkedRoutine find(String name) {
            LinkedRoutine linked = pipelines.find(name);
            pipelines.noteVersions(name, pipelineVersions);
            return linked;
        }

        @Override
        public SharedTensor tensor(String name, Reservation lease) {
            StoredTensor entry = tensors.use(name, lease);
            String version = entry.version();
            if (version == null) {
                throw Problem.invalid(
                        "The tensor '%s' is a job's output, which lives in one process, so only a synchronous HTTP job may read it. Save it with PUT.",
                        name);
            }
            tensorVersions.put(name, version);
            return entry.tensor;
        }
    }

    /** The versions that a job was accepted with. */
    final class Accepted implements Scope {
        private final PipelineShelf.Edition pipelines;
        private final TensorShelf tensors;
        private final Map<String, String> tensorVersions;

        Accepted(Shelves shelves, String tenant, JobOrder order) {
            this.pipelines = shelves.pipelinesOf(tenant).editionOf(order.pipelines());
            this.tensors = shelves.tensorsOf(tenant);
            this.tensorVersions = order.tensors();
        }

        @Override
        public LinkedRoutine find(String name) {
            return pipelines.find(name);
        }

        @Override
        public SharedTensor tensor(String name, Reservation lease) {
            return tensors.useVersion(name, requireNonNull(tensorVersions.get(name)), lease);
        }
    }
}
