package io.warpline.http.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.engine.schedule.DeviceLoad;
import io.warpline.problem.Names;
import io.warpline.service.JobService;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Lists the devices, with their health and load. */
@Path("/v1/devices")
public final class DeviceResource {
    public record Devices(List<DeviceEntry> devices) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record DeviceEntry(
            String id,
            String kind,
            String name,
            String uuid,
            @Nullable String computeCapability,
            int multiprocessors,
            Memory memory,
            Map<String, String> versions,
            boolean healthy,
            @Nullable String failure,
            Load load,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Double> sensors) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record Memory(long totalBytes, long limitBytes, long heldBytes, long usedBytes, long storedBytes) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record Load(long queuedJobs, int runningJobs) {}

    private final JobService service;

    DeviceResource(JobService service) {
        this.service = service;
    }

    @GET
    public Devices listDevices() {
        return new Devices(
                service.devices().stream().map(DeviceResource::entryOf).toList());
    }

    private static DeviceEntry entryOf(DeviceLoad load) {
        DeviceInfo info = load.device().info();
        DeviceMemory memory = load.device().memory();
        String failure = load.failure();
        Map<String, Double> sensors = new TreeMap<>();
        load.device().sensors().forEach((sensor, value) -> sensors.put(Names.lower(sensor.name()), value));
        return new DeviceEntry(
                info.id(),
                info.kind(),
                info.name(),
                info.uuid(),
                info.computeCapability(),
                info.multiprocessors(),
                new Memory(
                        info.memoryBytes(),
                        memory.limitBytes(),
                        memory.heldBytes(),
                        memory.busyBytes(),
                        load.storedBytes()),
                new TreeMap<>(info.versions()),
                failure == null,
                failure,
                new Load(load.queuedJobs(), load.runningJobs()),
                sensors);
    }
}
