package io.warpline.service.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.job.PipelineDocument;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.store.Versions;
import io.warpline.wire.json.SavedPipelineReader;
import java.util.Set;
import java.util.stream.Collectors;

/** One version of a saved pipeline, or the document of a prepared one. */
public final class SavedPipeline {
    final PipelineDocument document;
    final byte[] text;
    private final String version;

    /** The operations and pipelines that its steps name. */
    final Set<String> callees;

    SavedPipeline(Versions.Key key, byte[] text) {
        this(key.name(), key.version(), text);
    }

    SavedPipeline(String name, String version, byte[] text) {
        this.document = SavedPipelineReader.read(name, text);
        this.text = text;
        this.version = version;
        this.callees = definition().calls().values().stream()
                .map(PipelineDefinition.Step::op)
                .collect(Collectors.toUnmodifiableSet());
    }

    public PipelineDefinition definition() {
        return document.definition();
    }

    public String version() {
        return version;
    }

    public String json() {
        return new String(text, UTF_8);
    }
}
