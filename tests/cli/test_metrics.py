"""`whichgpu metrics`."""

import os
import re
import shutil

import pytest
from support import COMMAND, ROOT, GiB, gpu, mig, run
from support.fleet import FLEET

needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")


def series(text, name, label="index"):
    """The values of one metric, by one of their labels."""
    found = {}
    for labels, value in re.findall(rf"^whichgpu_{name}(\{{.*\}})? (\S+)$", text, re.MULTILINE):
        found[dict(re.findall(r'(\w+)="(.*?)"(?=[,}])', labels)).get(label)] = float(value)
    return found


def check_with_promtool(text):
    done = run("promtool", "check", "metrics", stdin=text).ok()
    assert done.stdout + done.stderr == ""


def test_figures_are_in_base_units(machine):
    job = [{"pid": 4121, "memory": GiB}]
    box = machine(gpu("H100", used=3 * GiB, utilization=45, milliwatts=71500, temperature=34, processes=job))
    text = box.run("metrics").ok().stdout
    expected = {
        "memory_used_bytes": 3 * GiB,
        "memory_available_bytes": int(box.get("memory.available")),
        "utilization_ratio": 0.45,
        "power_watts": 71.5,
        "temperature_celsius": 34,
        "processes": 1,
        "reservations": 0,
    }
    assert {name: series(text, name)["0"] for name in expected} == expected
    assert series(text, "host_memory_available_bytes") == {None: 200 * GiB}
    assert series(text, "gpu_info", "name") == {"NVIDIA H100 80GB HBM3": 1}


def test_reservations_are_counted(machine):
    text = machine("H100").run("run", "--memory", "20GiB", "--", COMMAND, "metrics").ok().stdout
    assert series(text, "reservations") == {"0": 1}
    assert 20 * GiB <= series(text, "reservations_bytes")["0"] < 22 * GiB


def test_an_unknown_value_is_left_out(machine):
    text = machine("H100", gpu("H100", milliwatts=None)).run("metrics").ok().stdout
    assert list(series(text, "power_watts")) == ["0"]


def test_a_partition_has_series_of_its_own(machine):
    text = machine(gpu("A100", mig=[mig(used=GiB), mig()])).run("metrics").ok().stdout
    used = series(text, "memory_used_bytes", "partition")
    assert (used["0"], used["1"], series(text, "gpus")) == (GiB, 0, {None: 1})


def test_a_source_in_trouble_is_down_and_the_rest_is_written(machine):
    box = machine("H100")
    assert series(box.run("metrics").ok().stdout, "source_up", "source")["nvml"] == 1
    box.fault("nvmlInit*", "crash")
    text = box.run("metrics", "--sources", "host,sysfs,kfd,nvml").ok().stdout
    assert series(text, "source_up", "source") == {"host": 1, "sysfs": 1, "kfd": 0, "nvml": 0}
    assert series(text, "source_failed", "source") == {"host": 0, "sysfs": 0, "kfd": 0, "nvml": 1}
    assert series(text, "memory_used_bytes") == {}


def test_a_suspended_gpu_stays_asleep(machine):
    box = machine(gpu("H100", suspended=True))
    assert series(box.run("metrics").ok().stdout, "suspended") == {"0": 1}
    assert box.called() == set()


def test_output_replaces_the_file_and_never_writes_into_it(machine, tmp_path):
    folder = tmp_path / "textfiles"
    folder.mkdir()
    file = folder / "gpu.prom"
    file.write_text("old\n")
    file.chmod(0o604)
    with open(file, encoding="utf-8") as reader:
        assert machine("H100").run("metrics", "--output", file).ok().stdout == ""
        assert reader.read() == "old\n"
    assert series(file.read_text(), "gpus") == {None: 1}
    assert (list(folder.iterdir()), file.stat().st_mode & 0o777) == ([file], 0o604)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file to another user")
def test_output_keeps_its_owner_group_and_mode(machine, tmp_path):
    file = tmp_path / "gpu.prom"
    file.write_text("old\n")
    os.chown(file, 1234, 5678)
    file.chmod(0o640)
    (tmp_path / "link.prom").symlink_to(file)
    machine("H100").run("metrics", "-o", tmp_path / "link.prom").ok()
    assert series(file.read_text(), "gpus") == {None: 1}
    assert (file.stat().st_uid, file.stat().st_gid, file.stat().st_mode & 0o777) == (1234, 5678, 0o640)


def test_output_replaces_the_file_behind_a_link_that_leads_nowhere_yet(machine, tmp_path):
    (tmp_path / "link.prom").symlink_to("gpu.prom")
    machine("H100").run("metrics", "-o", tmp_path / "link.prom").ok()
    assert series((tmp_path / "gpu.prom").read_text(), "gpus") == {None: 1}
    (tmp_path / "loop").symlink_to("loop")
    assert "loop of symbolic links" in machine().run("metrics", "-o", tmp_path / "loop").stderr


def test_output_that_cannot_be_replaced_is_refused(machine, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path, reason in (("pipe", "not a regular file"), ("missing/gpu.prom", "No such file")):
        done = machine().run("metrics", "--output", tmp_path / path)
        assert (done.status, reason in done.stderr) == (2, True)
    assert (tmp_path / "pipe").is_fifo()


@needs_promtool
def test_promtool_accepts_a_cluster_of_every_vendor(machine, tmp_path):
    stream = ""
    for name, make in FLEET.items():
        node = make(tmp_path / name)
        node.write({"proc/sys/kernel/hostname": name})
        stream += node.run("record").ok().stdout
    text = machine().run("metrics", "--from", "-", stdin=stream).ok().stdout
    check_with_promtool(text)
    assert set(series(text, "recording_timestamp_seconds", "host")) == set(FLEET)


@needs_promtool
def test_promtool_accepts_any_name_no_gpu_and_a_report(machine):
    text = machine(gpu("H100", name='a "b" \\ c\n} 7'), sysfs=False).run("metrics").ok().stdout
    assert r'name="a \"b\" \\ c?} 7"' in text
    check_with_promtool(text)
    check_with_promtool(machine().run("metrics").ok().stdout)
    check_with_promtool(
        machine().run("metrics", "--from", ROOT / "tests/fixtures/reports/smi.xml").ok().stdout
    )
