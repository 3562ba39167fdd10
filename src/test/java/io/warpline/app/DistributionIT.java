package io.warpline.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.testing.RunningService;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DistributionIT {
    @Test
    void theArchiveRunsWhereverItIsUnpacked(@TempDir Path temporary) throws Exception {
        Path folder = Files.createDirectory(temporary.resolve("a folder"));
        try (DirectoryStream<Path> archives = Files.newDirectoryStream(Path.of("target"), "warpline-*.tar.gz")) {
            Process tar = new ProcessBuilder(
                            "tar",
                            "-xzf",
                            archives.iterator().next().toString(),
                            "--strip-components=1",
                            "-C",
                            folder.toString())
                    .start();
            assertThat(tar.waitFor()).isZero();
        }
        Path link = Files.createSymbolicLink(temporary.resolve("warpline"), folder.resolve("bin/serve"));
        try (RunningService service =
                new RunningService(new ProcessBuilder(link.toString()).directory(temporary.toFile()), "")) {
            assertThat(service.post("/v1/jobs", Files.readAllBytes(folder.resolve("seeds/solve/job.json")))
                            .data())
                    .isEqualTo("[2.0,3.0]");
        }
    }
}
