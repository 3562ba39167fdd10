package io.warpline.service.registry;

import static java.util.Objects.requireNonNull;

import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.job.LinkedRoutine;
import io.warpline.problem.Problem;
import io.warpline.store.JobOrder;
import java.util.HashMap;
import java.util.Map;

/** What the names in a job stand for, if it may run later or elsewhere. */
public interface NameScope extends LinkedRoutine.Library {
    /** {@code memory} holds it from now on. It may block. */
    SharedTensor tensor(String name, Reservation memory);

    /** The registries as they are now. It notes each version that it hands out. */
    final class Present implements NameScope {
        private final Map<String, String> pipelineVersions = new HashMap<>();
        private final Map<String, String> tensorVersions = new HashMap<>();
        private final PipelineSnapshot pipelines;
        private final TensorRegistry tensors;

        public Present(Registries registries, String tenant) {
            this.pipelines = registries.pipelinesOf(tenant).snapshot();
            this.tensors = registries.tensorsOf(tenant);
        }

        public Map<String, String> pipelineVersions() {
            return pipelineVersions;
        }

        public Map<String, String> tensorVersions() {
            return tensorVersions;
        }

        @Override
        public LinkedRoutine find(String name) {
            LinkedRoutine linked = pipelines.find(name);
            pipelines.noteVersions(name, pipelineVersions);
            return linked;
        }

        @Override
        public SharedTensor tensor(String name, Reservation memory) {
            StoredTensor entry = tensors.table().use(name, memory);
            String version = entry.version();
            if (version == null) {
                throw Problem.invalid(
                        "The tensor '%s' is a job's output, which lives in one process, so only a synchronous HTTP job may read it. Save it with PUT.",
                        name);
            }
            tensorVersions.put(name, version);
            return entry.tensor();
        }
    }

    /** The versions that a job was accepted with. */
    final class Accepted implements NameScope {
        private final PipelineSnapshot pipelines;
        private final TensorRegistry tensors;
        private final Map<String, String> tensorVersions;

        public Accepted(Registries registries, String tenant, JobOrder order) {
            this.pipelines = registries.pipelinesOf(tenant).snapshotOf(order.pipelines());
            this.tensors = registries.tensorsOf(tenant);
            this.tensorVersions = order.tensors();
        }

        @Override
        public LinkedRoutine find(String name) {
            return pipelines.find(name);
        }

        @Override
        public SharedTensor tensor(String name, Reservation memory) {
            return tensors.useVersion(name, requireNonNull(tensorVersions.get(name)), memory);
        }
    }
}
