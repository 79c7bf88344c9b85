"""--from with the recordings of many hosts."""

import itertools
import json
import re
import shutil
import time

import pytest
from support import COMMAND, ROOT, GiB, gpu
from support.programs import IS_WINDOWS


@pytest.fixture
def node(machine):
    def build(name, *gpus, **options):
        built = machine(*gpus, **options)
        built.write({"proc/sys/kernel/hostname": name})
        return built

    return build


@pytest.fixture
def recordings(node):
    nodes = [node("node10", "H100", "H100"), node("node9", gpu("K40", used=GiB)), node("login")]
    return [each.run("record").ok().stdout for each in nodes]


@pytest.fixture
def ask(machine):
    here = machine()
    return lambda stream, *arguments: here.run("--from", "-", *arguments, stdin="".join(stream))


def gpus_by_host(outcome):
    documents = [json.loads(line) for line in outcome.ok().lines]
    return [(each["host"]["name"], len(each["devices"])) for each in documents]


EVERY_HOST = [("login", 0), ("node9", 1), ("node10", 2)]


def test_files_a_folder_and_a_stream_give_one_document_a_line_in_the_hosts_order(
    machine, recordings, ask, tmp_path
):
    (tmp_path / "nodes").mkdir()
    files = [tmp_path / "nodes" / f"{number}.jsonl" for number in range(3)]
    for file, recording in zip(files, recordings, strict=True):
        file.write_text(recording)
    (tmp_path / "nodes" / ".hidden").write_text("not a recording")
    here = machine()
    for done in (
        here.run("--json", *[word for file in files for word in ("--from", file)]),
        here.run("--json", "--from", tmp_path / "nodes"),
        ask(recordings, "--json"),
    ):
        assert (gpus_by_host(done), done.stderr) == (EVERY_HOST, "")


def test_output_gives_each_host_one_file_however_many_ranks_write_it(node, machine, tmp_path):
    folder = tmp_path / "not yet" / "there"
    nodes = [node("node10", "H100", "H100"), node("node9", "K40"), node("login")]
    ranks = [each.start(COMMAND, "record", "--output", folder) for each in nodes for _ in range(3)]
    assert [rank.wait() for rank in ranks] == [0] * 9
    assert sorted(path.name for path in folder.iterdir()) == ["login.jsonl", "node10.jsonl", "node9.jsonl"]
    done = machine().run("--from", folder, "--json")
    assert (gpus_by_host(done), done.stderr) == (EVERY_HOST, "")


@pytest.mark.skipif(IS_WINDOWS, reason="it needs a limit on the size of files")
def test_a_writer_that_is_killed_leaves_the_last_recording_and_nothing_that_is_read(node, tmp_path):
    box, folder = node("node1", "H100"), tmp_path / "gpus"
    assert box.run("record", "-o", folder).ok().stdout == ""
    script = 'ulimit -c 0 && ulimit -f 1 && "$0" record --from "$1/node1.jsonl" -o "$1"'
    assert box.execute("sh", "-c", script, COMMAND, folder).status > 128
    assert len(list(folder.iterdir())) == 2
    done = box.run("--from", folder, "--json")
    assert (gpus_by_host(done), done.stderr) == ([("node1", 1)], "")


def test_any_host_name_gets_a_file_of_its_own_in_the_folder(recordings, ask, machine, tmp_path):
    names = ["../up", ".hidden", "a/b", "a%2Fb", "a b:c*", "n\u0153ud", "gpu.example.org"]
    for name in names:
        renamed = recordings[1].replace('"node9"', json.dumps(name, ensure_ascii=False))
        ask(renamed, "record", "--output", tmp_path / "gpus").ok()
    assert (tmp_path / "gpus/gpu.example.org.jsonl").is_file()
    assert sorted(gpus_by_host(machine().run("--from", tmp_path / "gpus", "--json"))) == [
        (name, 1) for name in sorted(names)
    ]


@pytest.mark.parametrize(("name", "options"), [("localhost", []), ("node1", ["--anonymous"])])
def test_machines_with_no_name_of_their_own_do_not_replace_each_other(node, machine, tmp_path, name, options):
    for cards in (["H100"], ["H100", "K40"]):
        node(name, *cards).run("record", "--output", tmp_path / "gpus", *options).ok()
    assert not list((tmp_path / "gpus").glob(f"*{name}*"))
    assert sorted(
        count for _, count in gpus_by_host(machine().run("--from", tmp_path / "gpus", "--json"))
    ) == [1, 2]


def test_a_folder_that_cannot_be_written_is_named(node, tmp_path):
    box = node("node1", "H100")
    (tmp_path / "file").write_text("kept")
    done = box.run("record", "--output", tmp_path / "file")
    assert (done.status, done.stdout, (tmp_path / "file").read_text()) == (2, "", "kept")
    assert re.search("cannot write .*file/node1.jsonl: .+", done.stderr)
    assert box.run("record", "--output", "").status == 2


def test_every_row_has_its_host_and_age(recordings, ask):
    recordings[1] = re.sub(r'"time":\d+', f'"time":{int(time.time()) - 3 * 3600 - 60}', recordings[1])
    rows = ask(recordings).ok().lines
    assert re.fullmatch(r"login +no GPU .* \d+ s", rows[1])
    assert re.fullmatch(r"node9 +0 +Tesla K40.* 3 h", rows[2])
    assert re.fullmatch(r"node10 +1 +NVIDIA H100.* \d+ s", rows[4])
    assert "3 hosts with 3 GPUs" in rows[-1]


def test_get_names_the_host_on_each_line_and_a_host_without_a_gpu_is_no_failure(recordings, ask):
    done = ask(recordings, "get", "compute_capability").ok()
    assert done.lines == ["node9: 3.5", "node10: 9.0", "node10: 9.0"]
    assert "login: no GPU was found" in done.stderr
    assert re.search(r"ages: login \(\d+ s\), node9 \(", done.stderr)
    assert ask(recordings, "get", "name", "mi300").status == 1
    assert gpus_by_host(ask(recordings, "get", "name", "k40", "--json")) == [("node9", 1)]


def test_pick_names_the_host_with_the_room(recordings, ask):
    assert ask(recordings, "pick", "--memory", "40GiB", "--print", "index").ok().lines == ["node10: 0"]
    assert len(ask(recordings, "pick", "--memory", "4GiB", "--each-host").ok().lines) == 2
    assert ask(recordings, "pick", "--memory", "90GiB").status == 1


def test_a_reformatted_recording_is_refused_with_a_remedy_that_works(recordings, ask):
    objects = [json.loads(line) for line in recordings[1].splitlines()]
    done = ask([json.dumps(each, sort_keys=True, indent=2) for each in objects])
    assert (done.status, "jq -c '{whichgpu} + del(.sum)'" in done.stderr) == (2, True)
    restored = [
        {"whichgpu": ""} | {name: each[name] for name in sorted(each) if name != "sum"} for each in objects
    ]
    assert ask([json.dumps(each) + "\n" for each in restored], "get", "name").ok().lines == ["Tesla K40c"]


def test_bad_usage_is_said_once(recordings, ask):
    done = ask(recordings, "get", "memory.fre")
    assert (done.status, done.stderr.count("memory.free")) == (2, 1)


def test_a_bad_recording_is_named_and_the_rest_count(recordings, ask):
    recordings[0] = recordings[0][: len(recordings[0]) // 2]
    done = ask(recordings, "--json")
    assert gpus_by_host(done) == EVERY_HOST[:2]
    assert re.search("left out standard input: the recording of node10 .*cut short", done.stderr)
    assert ask(recordings[:1]).status == 2


def test_a_file_that_is_no_recording_is_named_and_the_rest_count(machine, recordings, tmp_path):
    (tmp_path / "nodes").mkdir()
    (tmp_path / "nodes/all").write_text("".join(recordings))
    (tmp_path / "nodes/node4").write_text("ssh: connect to host node4 port 22: No route to host\n")
    shutil.copy(ROOT / "tests/fixtures/reports/smi.csv", tmp_path / "nodes")
    done = machine().run("--from", tmp_path / "nodes", "--json")
    assert gpus_by_host(done) == EVERY_HOST
    assert "nodes/node4" in done.stderr
    assert "smi.csv: it is another tool's report" in done.stderr


def test_the_newest_recording_of_a_host_counts(node, ask):
    busy = node("node1", "H100")
    old = re.sub(r'"time":\d+', '"time":1000', busy.run("record").ok().stdout)
    busy.set_used(0, 7 * GiB)
    assert ask([busy.run("record").ok().stdout, old], "get", "memory.used").ok().lines == [
        f"node1: {7 * GiB}"
    ]


def test_different_machines_with_one_name_both_count(node, ask):
    stream = [node("localhost", *cards).run("record").ok().stdout for cards in (["H100"], ["H100", "K40"])]
    done = ask(stream, "--json")
    assert sorted(gpus_by_host(done)) == [("localhost", 1), ("localhost", 2)]
    assert "localhost: warning: another recording has this host's name and other GPUs" in done.stderr


def test_doctor_names_the_hosts_with_a_broken_driver(node, recordings, ask):
    healthy = ask(recordings[:2], "doctor").ok()
    assert re.fullmatch(r"No error found on 2 of 2 hosts: node9 \(\d+ s\), node10 .*", healthy.lines[-1])
    broken = node("node3", "H100")
    broken.fault("nvmlInit*", 18)
    stream = [*recordings[:2], broken.run("record").ok().stdout]
    done = ask(stream, "doctor")
    assert done.status == 1
    assert done.lines[0].startswith("node3: error [driver-mismatch]")
    assert done.lines[-1].startswith("Errors on 1 of 3 hosts: node3 (")
    documents = [json.loads(line) for line in ask(stream, "doctor", "--json").lines]
    errors = [
        (each["host"]["name"], finding["code"])
        for each in documents
        for finding in each["findings"]
        if finding["severity"] == "error"
    ]
    assert (len(documents), errors) == (3, [("node3", "driver-mismatch")])


def test_a_command_for_one_machine_says_so(recordings, ask):
    done = ask(recordings, "record")
    assert done.status == 2
    assert "this needs one machine, and there are recordings of 3" in done.stderr


def test_lines_that_srun_labels_and_mixes_are_sorted_out(recordings, ask):
    labelled = [
        [f"{rank}: {line}" for line in text.splitlines(keepends=True)] for rank, text in enumerate(recordings)
    ]
    stream = itertools.chain.from_iterable(itertools.zip_longest(*labelled, fillvalue="srun: waiting\n"))
    assert gpus_by_host(ask(stream, "--json")) == EVERY_HOST
    assert max(len(line) for text in recordings for line in text.splitlines()) < 1000


@pytest.mark.skipif(not shutil.which("mpirun"), reason="mpirun is not installed")
@pytest.mark.parametrize("options", [[], ["--tag-output"]], ids=["plain", "tagged"])
def test_recordings_survive_mpirun(node, ask, tmp_path, options):
    ranks = 8
    large = node("nodeN", *["H100"] * 8)
    # The tasks are recorded first, so that they all write at once and their output is really mixed.
    for rank in range(ranks):
        large.write({"proc/sys/kernel/hostname": f"node{rank}"})
        (tmp_path / f"rank{rank}").write_text(large.run("record").ok().stdout)
    launch = [
        "mpirun",
        "--allow-run-as-root",
        "--oversubscribe",
        "--mca",
        "plm",
        "isolated",
        "-np",
        ranks,
        *options,
    ]
    task = f"{COMMAND} record --from {tmp_path}/rank$OMPI_COMM_WORLD_RANK"
    mixed = large.execute(*launch, "sh", "-c", task).ok().stdout
    done = ask(mixed, "--json")
    assert (gpus_by_host(done), done.stderr) == ([(f"node{rank}", 8) for rank in range(ranks)], "")
    assert gpus_by_host(ask(large.execute(*launch, COMMAND, "record").ok().stdout, "--json")) == [
        ("node7", 8)
    ]


def test_hosts_of_one_name_keep_their_own_metrics(node, ask):
    namesakes = [node("vm", "H100", "H100"), node("vm", gpu("K40", uuid="GPU-" + "4" * 32))]
    lines = ask([each.run("record").ok().stdout for each in namesakes], "metrics").ok().lines
    counts = dict(line.rsplit(" ", 1) for line in lines if line.startswith("whichgpu_gpus"))
    assert counts.keys() == {'whichgpu_gpus{host="vm"}', 'whichgpu_gpus{host="vm #2"}'}
    assert sorted(counts.values()) == ["1", "2"]
