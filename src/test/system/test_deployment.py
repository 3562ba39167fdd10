"""What can be known of the image, the Compose files and the Kubernetes manifests without an engine or a cluster."""

import functools
import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from processes import (
    METRICS_KEY,
    OPERATOR,
    PATIENCE_SECONDS,
    ROOT,
    eventually,
    free_port,
    program,
    running_broker,
    service,
)

DEPLOY = ROOT / "deploy"
DOCKERFILE = (ROOT / "Dockerfile.nvidia").read_text().replace("\\\n", " ")
SETTINGS = (ROOT / "src/main/java/io/warpline/app/Settings.java").read_text()
SOLVE = (ROOT / "seeds/solve/job.json").read_bytes()
CLIENT_SETTINGS = {"WARPLINE_URL", "WARPLINE_KEY"}

# What the service needs to close once its jobs have had their time.
CLOSING_SECONDS = 10


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def instructions(keyword):
    return [shlex.split(line) for line in re.findall(rf"^{keyword} (.*)", DOCKERFILE, re.MULTILINE)]


def image_environment():
    """Without PATH, and with no build argument given."""
    pairs = dict(pair.split("=", 1) for line in instructions("ENV") for pair in line)
    return {name: re.sub(r"\$\w+|\$\{\w+:-(\w+)}", r"\1", value) for name, value in pairs.items() if name != "PATH"}


def seconds(duration):
    return int(duration.removesuffix("s"))


def default_grace_seconds():
    return seconds(re.search(r'@WithDefault\("(\w+)"\)[^;]*Duration shutdownGrace', SETTINGS).group(1))


@functools.cache
def compose(variant):
    files = {"gpu": [], "cpu": ["-f", "compose.yaml", "-f", "compose.cpu.yaml"]}[variant]
    command = [program("docker-compose"), *files, "config", "--format", "json"]
    return json.loads(output_of(*command, cwd=DEPLOY / "compose", env={}))["services"]


def mounts(container):
    return {volume["target"]: volume["source"] for volume in container["volumes"]}


class Manifests:
    def __init__(self, folder):
        self.objects = list(yaml.safe_load_all(output_of(program("kustomize"), "build", folder)))
        self.set = self.spec("StatefulSet")
        self.pod = self.set["template"]["spec"]
        self.container, *self.sidecars = self.pod["containers"]
        self.settings = self.named("ConfigMap", self.container["envFrom"][0]["configMapRef"]["name"])["data"]

    def named(self, kind, name):
        [found] = [each for each in self.objects if (each["kind"], each["metadata"]["name"]) == (kind, name)]
        return found

    def spec(self, kind):
        return self.named(kind, "warpline")["spec"]

    def probes(self):
        return [self.container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")]

    def port(self, name):
        return {port["name"]: port["containerPort"] for port in self.container["ports"]}[name]

    def service_port(self, name):
        """The container's port behind the Service's port of that name."""
        return self.port({port["name"]: port["targetPort"] for port in self.spec("Service")["ports"]}[name])


@pytest.fixture(scope="module", params=["base", "replicas"])
def manifests(request):
    return Manifests(DEPLOY / "kubernetes" / request.param)


@pytest.mark.parametrize(
    "name",
    [
        "Dockerfile.nvidia",
        "deploy",
        "docs/operate/deployment.md",
        "docs/operate/gpus.md",
        "docs/operate/monitoring.md",
    ],
)
def test_every_setting_that_is_named_exists(name):
    methods = re.findall(r"(\w+)\(\);", SETTINGS)
    known = {"WARPLINE_" + re.sub("(?=[A-Z])", "_", method).upper() for method in methods}
    files = [path for path in [ROOT / name, *(ROOT / name).rglob("*")] if path.is_file()]
    named = {setting for path in files for setting in re.findall(r"WARPLINE_\w+", path.read_text())}
    assert named
    assert named - known - CLIENT_SETTINGS == set()


def test_the_sidecar_finds_the_socket_and_is_in_its_group(tmp_path):
    base, sidecar = (os.path.relpath(DEPLOY / "kubernetes" / name, tmp_path) for name in ("base", "sidecar"))
    (tmp_path / "kustomization.yaml").write_text(yaml.safe_dump({"resources": [base], "components": [sidecar]}))
    manifests = Manifests(tmp_path)
    [client] = manifests.sidecars
    socket = Path(manifests.settings["WARPLINE_SOCKET"])
    environment = {each["name"]: each.get("value") for each in client["env"]}
    assert environment == {"WARPLINE_URL": f"unix:{socket}", "WARPLINE_KEY": None}
    [own], [theirs] = (
        [mount["name"] for mount in container["volumeMounts"] if Path(mount["mountPath"]) == socket.parent]
        for container in (manifests.container, client)
    )
    assert own == theirs
    assert "runAsGroup" in manifests.pod["securityContext"].keys() - client["securityContext"].keys()


def test_the_image_is_given_what_the_build_reads():
    copied = {source for source, _ in (line for line in instructions("COPY") if not line[0].startswith("--from"))}
    assert {"*"} | {f"!{source}" for source in copied} == set((ROOT / ".dockerignore").read_text().split())
    assert all((ROOT / source).exists() for source in copied)
    pom = ElementTree.parse(ROOT / "pom.xml")
    assert {Path(folder.text).parts[0] for folder in pom.findall(".//{*}resource/{*}directory")} <= copied
    [profile] = re.findall(r"-P(\w+)", DOCKERFILE)
    assert profile in [name.text for name in pom.findall(".//{*}profile/{*}id")]


def test_the_image_leaves_access_to_its_user_and_keeps_its_state_on_the_volume():
    environment = image_environment()
    assert not [name for name in environment if re.search("UNAUTHENTICATED|API_KEYS|OIDC", name)]
    [[volume]] = instructions("VOLUME")
    assert Path(environment["WARPLINE_DATA_DIR"]).is_relative_to(volume)
    assert Path(environment["WARPLINE_KERNEL_CACHE"]).is_relative_to(volume)


@pytest.mark.parametrize("variant", ["gpu", "cpu"])
def test_compose_publishes_on_loopback_only(variant):
    services = compose(variant)
    assert set(services) == {"warpline", "kafka", "positions", "prometheus", "grafana"}
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", [])} == {"127.0.0.1"}


@pytest.mark.parametrize("variant", ["gpu", "cpu"])
def test_compose_finds_its_files_and_waits_for_the_drain(variant):
    services = compose(variant)
    bound = [volume["source"] for each in services.values() for volume in each["volumes"] if volume["type"] == "bind"]
    assert bound
    assert [source for source in bound if not Path(source).exists()] == []
    build = services["warpline"]["build"]
    assert Path(build["context"], build["dockerfile"]) == ROOT / "Dockerfile.nvidia"
    assert set(build.get("args", {})) <= {line[0].split("=")[0] for line in instructions("ARG")}
    assert seconds(services["warpline"]["stop_grace_period"]) >= default_grace_seconds() + CLOSING_SECONDS


def test_only_the_gpu_variant_asks_for_a_gpu():
    gpu, cpu = compose("gpu")["warpline"], compose("cpu")["warpline"]
    [device] = gpu["deploy"]["resources"]["reservations"]["devices"]
    assert (device["driver"], device["capabilities"]) == ("nvidia", ["gpu"])
    assert (image_environment() | gpu["environment"])["WARPLINE_DEVICES"] == "gpu"
    assert "deploy" not in cpu
    assert (image_environment() | cpu["environment"])["WARPLINE_DEVICES"] == "cpu"
    assert cpu["image"] != gpu["image"]


def test_grafana_is_given_the_dashboard_and_a_prometheus_that_scrapes_the_service():
    services = compose("gpu")
    files = mounts(services["grafana"])

    def provisioned(kind):
        return yaml.safe_load(Path(files[f"/etc/grafana/provisioning/{kind}/warpline.yaml"]).read_text())

    def address(name):
        return f"{name}:{services[name]['ports'][0]['target']}"

    home = services["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
    assert Path(files[home]) == DEPLOY / "monitoring/dashboard.json"
    assert [each["options"]["path"] for each in provisioned("dashboards")["providers"]] == [str(Path(home).parent)]
    assert [each["url"] for each in provisioned("datasources")["datasources"]] == [f"http://{address('prometheus')}"]
    [scrape] = yaml.safe_load((DEPLOY / "compose/prometheus.yaml").read_text())["scrape_configs"]
    assert scrape["static_configs"] == [{"targets": [address("warpline")]}]
    assert address("warpline") == f"warpline:{image_environment()['QUARKUS_HTTP_PORT']}"


def test_a_broker_and_a_service_with_the_compose_settings_answer_a_record_and_run_the_stream(tmp_path):
    services = compose("cpu")
    ports = {
        port: str(free_port()) for port in re.findall(r":(\d+)", services["kafka"]["environment"]["KAFKA_LISTENERS"])
    }

    def here(value):
        return re.sub(r"(?:\bkafka|127\.0\.0\.1)?:(\d+)", lambda address: f"127.0.0.1:{ports[address.group(1)]}", value)

    def on_host(container, value):
        return value.replace("/seeds/", mounts(services[container])["/seeds"] + "/")

    # The broker's image turns KAFKA_LOG_DIRS into log.dirs.
    given = services["kafka"]["environment"] | {"KAFKA_LOG_DIRS": str(tmp_path / "log")}
    properties = [
        f"{name.removeprefix('KAFKA_').lower().replace('_', '.')}={here(value)}" for name, value in given.items()
    ]
    settings = image_environment() | services["warpline"]["environment"]
    settings |= {
        "QUARKUS_HTTP_HOST": "127.0.0.1",
        "QUARKUS_HTTP_PORT": "0",
        "KAFKA_BOOTSTRAP_SERVERS": here(settings["KAFKA_BOOTSTRAP_SERVERS"]),
        "WARPLINE_METRICS_KEY": METRICS_KEY,
        "WARPLINE_API_KEYS": "radar:key-from-the-shell-0123456789",
        "WARPLINE_DATA_DIR": str(tmp_path / "data"),
        "WARPLINE_KERNEL_CACHE": str(tmp_path / "data/kernels"),
        "WARPLINE_PRELOAD_DIR": on_host("warpline", settings["WARPLINE_PRELOAD_DIR"]),
    }
    [published] = services["kafka"]["ports"]
    assert published["published"] == str(published["target"])
    kcat = [program("kcat"), "-q", "-b", here(f":{published['target']}")]
    command = [ROOT / "bin/kafka", *properties]

    with (
        running_broker(command, tmp_path),
        service(tmp_path, **settings) as warpline,
    ):
        output_of(*kcat, "-P", "-t", "warpline.jobs", ROOT / "seeds/matched-filter/job.json")
        eventually(lambda: '"warpline.results"' in output_of(*kcat, "-L"))
        assert "state=succeeded" in output_of(*kcat, "-C", "-t", "warpline.results", "-c", "1", "-f", "%h")
        sending = [on_host("positions", here(word)) for word in services["positions"]["command"]]
        subprocess.run([program("kcat"), *sending], check=True, timeout=PATIENCE_SECONDS)
        eventually(lambda: '"default.tracks" with 4' in output_of(*kcat, "-L"))
        tracks = output_of(*kcat, "-C", "-t", "default.tracks", "-c", "24", "-f", "%k %s\\n")
        last = {boat: json.loads(track) for boat, track in (line.split(" ", 1) for line in tracks.splitlines())}
        # Their true places and velocities, which the noisy positions were made from.
        assert last == {
            "ferry": {"second": 11, "state": [pytest.approx([44, 33, 4, 3], abs=1)]},
            "tug": {"second": 11, "state": [pytest.approx([28, 20, -2, 0], abs=1)]},
        }
        assert warpline.send("POST", "/v1/jobs", SOLVE)[0] == 401
        assert all("WARPLINE_METRICS_KEY" in services[name]["environment"] for name in ["warpline", "prometheus"])
        assert b'tenant="default"' in warpline.send("GET", "/q/metrics", None, OPERATOR | {"Host": "warpline:8080"})[1]


def test_the_pod_gets_a_gpu_and_the_memory_that_it_pins(manifests):
    resources = manifests.container["resources"]
    assert resources["requests"]["nvidia.com/gpu"] == resources["limits"]["nvidia.com/gpu"] == 1
    assert resources["requests"]["memory"] == resources["limits"]["memory"]
    assert {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"} in manifests.pod["tolerations"]
    assert "runtimeClassName" not in manifests.pod


def test_the_pod_meets_the_restricted_standard(manifests):
    context = manifests.pod["securityContext"] | manifests.container["securityContext"]
    assert context["runAsNonRoot"] is True
    assert [[str(context["runAsUser"])]] == instructions("USER")
    assert context["seccompProfile"] == {"type": "RuntimeDefault"}
    assert context["allowPrivilegeEscalation"] is False
    assert context["capabilities"] == {"drop": ["ALL"]}
    assert context["readOnlyRootFilesystem"] is True
    assert not {"privileged", "hostNetwork", "hostPID", "hostIPC"} & {*context, *manifests.pod}
    assert {key for volume in manifests.pod["volumes"] for key in volume} == {"name", "secret", "emptyDir"}
    assert "Secret" not in [each["kind"] for each in manifests.objects]


def test_the_pod_can_write_where_the_service_does_and_read_its_keys(manifests):
    kinds = {volume["name"]: (volume.keys() - {"name"}).pop() for volume in manifests.pod["volumes"]}
    kinds |= {claim["metadata"]["name"]: "claim" for claim in manifests.set["volumeClaimTemplates"]}
    assert {mount["mountPath"]: kinds[mount["name"]] for mount in manifests.container["volumeMounts"]} == {
        image_environment()["WARPLINE_DATA_DIR"]: "claim",
        str(Path(manifests.settings["WARPLINE_API_KEYS_FILE"]).parent): "secret",
        instructions("WORKDIR")[-1][0]: "emptyDir",
        "/tmp": "emptyDir",
    }


def test_the_grace_period_fits_the_drain(manifests):
    _, pause = manifests.container["lifecycle"]["preStop"]["exec"]["command"]
    drain = seconds(manifests.settings["WARPLINE_SHUTDOWN_GRACE"])
    assert manifests.pod["terminationGracePeriodSeconds"] >= int(pause) + drain + CLOSING_SECONDS


def test_selectors_and_ports_lead_to_the_container(manifests):
    labels = manifests.set["template"]["metadata"]["labels"]
    assert manifests.set["selector"]["matchLabels"] == manifests.spec("Service")["selector"] == labels
    monitor, service_labels = (
        manifests.spec("ServiceMonitor"),
        manifests.named("Service", "warpline")["metadata"]["labels"],
    )
    assert monitor["selector"]["matchLabels"].items() <= service_labels.items()
    assert service_labels[monitor["jobLabel"]] == "warpline"
    ports = {manifests.port(probe["port"]) for probe in manifests.probes()}
    ports |= {manifests.service_port("http"), manifests.service_port(monitor["endpoints"][0]["port"])}
    assert ports == {int(image_environment()["QUARKUS_HTTP_PORT"])}


def test_prometheus_is_given_the_metrics_key_that_the_pod_has(manifests):
    [variable] = manifests.container["env"]
    [endpoint] = manifests.spec("ServiceMonitor")["endpoints"]
    assert variable["name"] == "WARPLINE_METRICS_KEY"
    assert variable["valueFrom"]["secretKeyRef"] == endpoint["authorization"]["credentials"] | {"optional": True}


def test_the_cluster_gets_the_dashboard_and_the_alerts(manifests):
    dashboard = manifests.named("ConfigMap", "warpline-dashboard")["data"]["warpline.json"]
    assert dashboard == (DEPLOY / "monitoring/dashboard.json").read_text()
    assert manifests.spec("PrometheusRule") == yaml.safe_load((DEPLOY / "monitoring/alerts.yaml").read_text())["spec"]


def test_keda_scales_the_replicas_on_the_group_that_they_consume_in():
    replicas = Manifests(DEPLOY / "kubernetes/replicas")
    scaled = replicas.spec("ScaledObject")
    target = scaled["scaleTargetRef"]
    # A number in the manifest would undo KEDA's at each apply.
    assert "replicas" not in replicas.named(target["kind"], target["name"])["spec"]
    [trigger] = scaled["triggers"]
    assert trigger["type"] == "kafka"
    assert all(isinstance(value, str) for value in trigger["metadata"].values())
    read = {value for name, value in trigger["metadata"].items() if name.endswith("FromEnv")}
    assert read == {"KAFKA_BOOTSTRAP_SERVERS", "KAFKA_GROUP_ID", "WARPLINE_KAFKA_JOBS_TOPIC"}
    assert read <= set(replicas.settings)
    assert replicas.settings["WARPLINE_DATABASE_URL"].startswith("jdbc:postgresql://")
    assert replicas.settings["WARPLINE_PAYLOADS"].startswith("s3://")
    assert replicas.spec("PodDisruptionBudget")["selector"] == replicas.set["selector"]


@pytest.mark.parametrize("start", ["base", "replicas"])
def test_the_documented_kustomization_builds(tmp_path, start):
    [example] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/operate/deployment.md").read_text(), re.DOTALL)
    kubernetes = os.path.relpath(DEPLOY / "kubernetes", tmp_path)
    (tmp_path / "kustomization.yaml").write_text(
        example.replace("../base", f"../{start}").replace("../", f"{kubernetes}/")
    )
    own = Manifests(tmp_path)
    assert {each["metadata"]["namespace"] for each in own.objects} == {"warpline"}
    assert own.container["image"] == "registry.example.com/warpline:0.1.0"
    assert {"WARPLINE_API_KEYS_FILE", "WARPLINE_MAX_JOBS"} <= set(own.settings)
    assert own.pod["runtimeClassName"] == "nvidia"
    assert {own.port(probe["port"]) for probe in own.probes()} == {9000}
    assert own.service_port(own.spec("ServiceMonitor")["endpoints"][0]["port"]) == 9000
    assert "authorization" not in own.spec("ServiceMonitor")["endpoints"][0]
    assert own.service_port("http") == 8080


def test_a_service_with_the_pod_settings_passes_its_probes_and_wants_a_key(tmp_path):
    base = Manifests(DEPLOY / "kubernetes/base")
    key = "key-from-the-secret-0123456789"
    (tmp_path / "keys").write_text(f"radar:{key}\n")
    port = free_port()
    settings = image_environment() | base.settings
    settings |= {
        "QUARKUS_HTTP_HOST": "127.0.0.1",
        "QUARKUS_HTTP_PORT": str(port),
        "WARPLINE_API_KEYS_FILE": str(tmp_path / "keys"),
        "WARPLINE_DATA_DIR": str(tmp_path / "data"),
        "WARPLINE_KERNEL_CACHE": str(tmp_path / "data/kernels"),
        "WARPLINE_DEVICES": "cpu",
    }
    with service(tmp_path, **settings) as warpline:
        for request in [*base.probes(), *base.spec("ServiceMonitor")["endpoints"]]:
            assert warpline.send("GET", request["path"])[0] == 200, request
        [health_check] = re.findall(r"^HEALTHCHECK .* CMD (.*)", DOCKERFILE, re.MULTILINE)
        output_of("/bin/sh", "-c", health_check, env={"PATH": str(Path(program("curl")).parent)} | settings)
        assert warpline.send("POST", "/v1/jobs", SOLVE)[0] == 401
        assert warpline.send("POST", "/v1/jobs", SOLVE, {"Authorization": f"Bearer {key}"})[0] == 200
