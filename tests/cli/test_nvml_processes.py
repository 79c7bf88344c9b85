"""NVML's lists of processes, whose records differ between drivers."""

from support import GiB, gpu


def test_every_process_is_read_where_driver_535_writes_longer_records(machine):
    processes = [{"pid": 2**30 + number, "memory": number * GiB} for number in (1, 2, 3)]
    card = gpu("H100", used=6 * GiB, processes=processes)
    box = machine(card, driver_version="535.54.03", cuda_version=12020, long_process_records=True)
    [device] = box.run("ps", "--json").ok().json["devices"]
    assert [{"pid": each["pid"], "memory": each["memory"]} for each in device["processes"]] == processes
