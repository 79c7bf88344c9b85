"""The tests that cannot apply to a build for another system, by the start of `file::name`, and why.

Those that need /sys skip by themselves.
"""

from .programs import IS_EMULATED, IS_WINDOWS

IN_ANY_CROSS_BUILD = {
    "a cross build has no debugging information for abidiff": [
        "test_baseline.py::test_programs_built_against",
        "test_baseline.py::test_abidiff",
    ],
}

UNDER_WINE = {
    "Windows has no /sys, /proc or /dev": [
        "test_real_machines.py::",
        "test_metrics.py::test_a_source_in_trouble",
    ],
    "it needs POSIX signals, locks, links, pipes or modes": [
        "test_run.py::test_the_command_is_the_process",
        "test_run.py::test_the_command_inherits_no_child",
        "test_reservations.py::test_it_outlasts",
        "test_reservations.py::test_it_does_not_outlast",
        "test_reservations.py::test_it_follows_its_command",
        "test_reservations.py::test_a_job_in_another_container",
        "test_reservations.py::test_a_missing_state_folder_is_made_for_all",
        "test_reservations.py::test_planted_files",
        "test_reservations.py::test_another_users_link",
        "test_reservations.py::test_a_lock_that_is_never_released",
        "test_baseline.py::test_a_reservation_by_an_earlier_release",
        "test_watch.py::test_ctrl_z",
        "test_check.py::test_a_package_that_dropped_a_card",
        "test_check.py::test_a_bad_file_is_an_error",
        "test_metrics.py::test_output_replaces_the_file",
        "test_metrics.py::test_output_that_cannot_be_replaced",
    ],
    "it needs a process's number, and Wine's are not those of Linux": [
        "test_reservations.py::test_an_allocation_redeems",
        "test_ps.py::test_processes_reservations_and_the_queue",
        "test_ps.py::test_a_pid_stands_for",
        "test_pick.py::test_a_refusal_says_why",
    ],
    "it runs a Linux program with the library or under `run`": [
        "test_reservations.py::test_what_a_child_of_the_job",
        "test_reservations.py::test_a_program_reserves_for_itself",
        "test_ps.py::test_a_command_line_cannot_steer",
        "test_run.py::test_a_real_mpirun",
        "test_pick.py::test_exports_work_in_their_shell",
        "test_manual.py::test_each_shell_completes",
        "test_manual.py::test_a_command_is_not_offered",
    ],
}

UNDER_QEMU = {
    "this machine's Python cannot load a library for another processor": [
        "test_python.py::",
        "test_reservations.py::test_what_a_child_of_the_job",
        "test_reservations.py::test_a_program_reserves_for_itself",
    ],
}


def reason_to_skip(test):
    if not IS_WINDOWS and not IS_EMULATED:
        return None
    table = IN_ANY_CROSS_BUILD | (UNDER_WINE if IS_WINDOWS else UNDER_QEMU)
    return next((reason for reason, tests in table.items() if test.startswith(tuple(tests))), None)
