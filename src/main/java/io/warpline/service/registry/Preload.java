package io.warpline.service.registry;

import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.store.MappedFile;
import io.warpline.tensor.Tensor;
import io.warpline.wire.json.SavedPipelineReader;
import io.warpline.wire.json.StreamReader;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.jboss.logging.Logger;

/** Saves a folder's {@code NAME.npy}, {@code NAME.json} and {@code NAME.stream.json} files. One that is saved already keeps its version. */
public final class Preload {
    private static final Logger LOG = Logger.getLogger(Preload.class);
    private static final String TENSOR = ".npy";
    private static final String PIPELINE = ".json";
    private static final String STREAM = ".stream.json";

    private Preload() {}

    /** Throws an {@link IOException} that names the file, if one cannot be read or is refused. {@code streams} saves a document under a name. */
    public static void run(
            Path folder, TensorRegistry tensors, PipelineRegistry pipelines, BiConsumer<String, byte[]> streams)
            throws IOException {
        for (Path file : filesIn(folder, TENSOR)) {
            try (MappedFile mapped = new MappedFile(file)) {
                Tensor tensor = mapped.tensor();
                if (!tensors.holds(nameOf(file), tensor)) {
                    tensors.save(nameOf(file), tensor, Precondition.NONE);
                }
            } catch (Problem problem) {
                throw refusal(file, problem);
            }
        }
        List<Path> streamFiles = filesIn(folder, STREAM);
        savePipelines(
                filesIn(folder, PIPELINE).stream()
                        .filter(file -> !streamFiles.contains(file))
                        .toList(),
                pipelines);
        for (Path file : streamFiles) {
            try {
                StreamReader.requireSize(Files.size(file));
                streams.accept(
                        FilenameUtils.removeExtension(nameOf(file)),
                        StreamReader.compact(MemorySegment.ofArray(Files.readAllBytes(file))));
            } catch (Problem problem) {
                throw refusal(file, problem);
            }
        }
    }

    /** A pipeline may need another that comes later, so those that are refused are tried again for as long as that helps. */
    private static void savePipelines(List<Path> files, PipelineRegistry pipelines) throws IOException {
        Map<Path, Problem> refused = new LinkedHashMap<>();
        for (Path file : files) {
            try {
                SavedPipelineReader.requireSize(Files.size(file));
                byte[] document = SavedPipelineReader.compact(MemorySegment.ofArray(Files.readAllBytes(file)));
                savePipeline(nameOf(file), document, pipelines);
            } catch (Problem problem) {
                refused.put(file, problem);
            }
        }
        if (refused.isEmpty()) {
            return;
        }
        if (refused.size() == files.size()) {
            // One that only lacks another is not the cause.
            var first = Collections.min(
                    refused.entrySet(),
                    Comparator.comparing(entry -> entry.getValue().code() == Code.NOT_FOUND));
            throw refusal(first.getKey(), first.getValue());
        }
        savePipelines(List.copyOf(refused.keySet()), pipelines);
    }

    /** A file may be older than the built-in operation of its name, and an empty data folder cannot tell. So the file wins. */
    private static void savePipeline(String name, byte[] document, PipelineRegistry pipelines) {
        if (pipelines.holds(name, document)) {
            return;
        }
        pipelines.saveUnderAnyName(name, document, Precondition.NONE);
        if (BuiltIns.lookUp(name).isPresent()) {
            LOG.warnf(
                    "The preloaded pipeline '%s' hides a built-in operation, which jobs can still name as '%s%s'",
                    name, BuiltIns.PREFIX, name);
        }
    }

    /** Hidden files are an editor's, macOS's or Kubernetes's. */
    private static List<Path> filesIn(Path folder, String extension) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> !file.getFileName().toString().startsWith(".")
                            && Names.lower(file.toString()).endsWith(extension))
                    .sorted()
                    .toList();
        }
    }

    private static String nameOf(Path file) {
        return FilenameUtils.getBaseName(file.getFileName().toString());
    }

    private static IOException refusal(Path file, Problem problem) {
        return new IOException(Problem.quote(file.getFileName().toString()) + " is refused. " + problem.detail());
    }
}
