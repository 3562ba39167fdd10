"""The tutorial and the guide on streams as they stand, but for the ports, and the bits that they promise."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from scipy import signal

from processes import PATIENCE_SECONDS, ROOT, broker, commands_and_answers, program, service, shell

TUTORIAL = (ROOT / "docs/start/first-stream.md").read_text()
PUMPS = ["pump-1", "pump-2", "pump-3"]


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    program("curl")
    program("kcat")
    folder = tmp_path_factory.mktemp("streams")
    with broker(folder) as kafka, service(folder, KAFKA_BOOTSTRAP_SERVERS=kafka) as warpline:
        yield warpline, kafka


def blocks_of(language):
    """Each with the output that the tutorial shows for it."""
    return re.findall(rf"^```{language}\n(.*?)^```\n(?:```text\n(.*?)^```$)?", TUTORIAL, re.M | re.S)


def records_in(text):
    return [(key, json.loads(value)) for key, value in (line.split(" ", 1) for line in text.splitlines())]


def near(records):
    return [(key, pytest.approx(value, rel=1e-9)) for key, value in records]


def by_scipy(folder, pump):
    """The pump's features and alarms, from its whole signal at once."""
    samples = np.concatenate([np.fromfile(file, "<i2") for file in sorted(folder.glob(f"frames/{pump}-*.raw"))])
    sos = signal.butter(4, [500, 3000], "bandpass", fs=8000, output="sos")
    features, alarms, baseline = [], [], 0
    for count, frame in enumerate(signal.sosfilt(sos, samples).reshape(40, 1024)):
        frequencies, density = signal.welch(frame, 8000, nperseg=256)
        power = density[(frequencies >= 1800) & (frequencies <= 2200)].sum() * frequencies[1]
        features.append((pump, {"rms": np.sqrt(np.mean(frame**2)), "power": power}))
        if count >= 10 and power > 4 * baseline:
            alarms.append((pump, {"power": power, "usual": baseline}))
        else:
            baseline += (power - baseline) / min(count + 1, 20)
    return features, alarms


def test_the_tutorial_prints_what_it_shows_and_its_stream_agrees_with_scipy(started, tmp_path):
    warpline, kafka = started
    code, shown = map("".join, zip(*blocks_of("python"), strict=True))
    environment = os.environ | {"WARPLINE_URL": warpline.url, "PYTHONPATH": str(ROOT / "clients/python/src")}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True, timeout=PATIENCE_SECONDS
    )
    assert printed == shown

    _broker, _service, *steps, (status, _) = blocks_of("sh")
    for commands, shown in steps:
        assert records_in(shell(commands, warpline, kafka, tmp_path).decode()) == near(records_in(shown))

    def read(topic, until):
        return records_in(shell(f"kcat -b {kafka} -C -q -t {topic} {until} -f '%k %s\\n'", warpline, kafka).decode())

    # Alarms commit with their features, but a reader may see one topic's part of that commit first.
    features, alarms = read("plant.features", "-c 120"), read("plant.alarms", "-c 10")
    for pump in PUMPS:
        for got, want in zip([features, alarms], by_scipy(tmp_path, pump), strict=True):
            assert [record for record in got if record[0] == pump] == near(want)
    assert read("plant.alarms", "-e") == alarms
    assert json.loads(shell(status, warpline))["status"]["dead_letters"] == 0


def test_the_guide_gives_what_it_shows(started, tmp_path):
    for commands, shown in commands_and_answers((ROOT / "docs/guides/streams.md").read_text()):
        answer = shell(commands, *started, tmp_path)
        assert {field: json.loads(answer)[field] for field in shown} == shown


@pytest.mark.parametrize(("op", "fields"), [("rfft", {"x": 4096}), ("matmul", {"a": 2048, "b": 2048})])
def test_a_record_gets_the_same_bits_alone_as_among_others(started, tmp_path, op, fields):
    """On a GPU, libraries do this work, and choose their algorithm by the size of a launch."""
    rng = np.random.default_rng(1)
    shapes = {"x": [4096], "a": [2, 1024], "b": [1024, 2]}
    records = [
        json.dumps({name: rng.normal(size=n).round(3).tolist() for name, n in fields.items()}) for _ in range(150)
    ]
    (tmp_path / "records").write_text("".join(f"{key}|{record}\n" for key, record in enumerate(records)))
    document = {
        "pipeline": op,
        "source": {"topic": f"bits.{op}"},
        "inputs": {name: {"field": f"/{name}", "dtype": "float32", "shape": shapes[name]} for name in fields},
        "sinks": [{"topic": f"bits.{op}.out"}],
    }
    commands = f"""
        kcat -b 127.0.0.1:9092 -P -t bits.{op} -K '|' -l records
        kcat -b 127.0.0.1:9092 -L -t bits.{op}.out -X allow.auto.create.topics=true >/dev/null
        curl -X PUT localhost:8080/v1/streams/bits-{op} -d '{json.dumps(document)}' >/dev/null
        kcat -b 127.0.0.1:9092 -C -q -t bits.{op}.out -c {len(records)} -f '%k %s\\n'
    """
    results = dict(records_in(shell(commands, *started, tmp_path).decode()))
    for key in range(0, len(records), 15):
        (tmp_path / "record").write_text(records[key])
        alone = shell(f"curl localhost:8080/v1/streams/bits-{op}/try -d @record", *started, tmp_path)
        assert json.loads(alone)["sinks"][0]["value"] == results[str(key)]
