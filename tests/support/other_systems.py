"""The tests that cannot apply to a build for another system, by the start of `file::name`, and why.

Those that need /sys skip by themselves.
"""

from .programs import IS_EMULATED, IS_WINDOWS

IN_ANY_CROSS_BUILD = {
    "PoCL is installed for this machine's own system": [
        "test_measure.py::test_a_real_opencl_driver",
        "test_features.py::test_a_real_opencl_driver",
    ],
    "the examples are run by this machine's shell and Python": ["test_examples.py::", "test_picture.py::"],
    "they need this machine's shell, Python, signals and process numbers": [
        "test_queue.py::",
        "test_ranks.py::",
        "test_python_sharing.py::",
        "test_python_objects.py::test_the_package_runs_as_the_command",
    ],
    "it needs Vulkan's real loader": [
        "test_vulkan.py::test_inside_the_caller",
        "test_vulkan.py::test_lavapipe",
        "test_features.py::test_lavapipe",
    ],
    "a cross build has no debugging information for abidiff": [
        "test_abi.py::test_programs_built_against",
        "test_abi.py::test_abidiff",
    ],
}

UNDER_WINE = {
    "Windows has no /sys, /proc or /dev": [
        "test_real_machines.py::",
        "test_pick.py::test_hosts_can_be_ordered_by_a_key_of_the_host",
        "test_run.py::test_numbers_count_the_gpus",
        "test_devices.py::test_a_card_that_the_container_was_not_given",
        "test_metrics.py::test_a_source_in_trouble",
        "test_devices.py::test_a_question_starts_only_the_drivers",
        "test_devices.py::test_a_question_about_one_gpu_touches_no_other",
        "test_doctor.py::test_the_kernel_driver_is_the_cause",
        "test_doctor.py::test_a_lost_gpu_is_told_from_its_neighbour",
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
        "test_stored.py::test_a_reservation_by_an_earlier_release",
        "test_watch.py::test_ctrl_z",
        "test_python.py::test_a_device_leaves_no_process_and_can_be_pickled_and_forked",
        "test_python.py::test_a_wait_can_time_out_and_be_interrupted",
        "test_c_api.py::test_a_child_forked",
        "test_c_api.py::test_a_refresh_starts_no_driver_and_closing",
        "test_check.py::test_a_package_that_dropped_a_card",
        "test_check.py::test_a_bad_file_is_an_error",
        "test_metrics.py::test_output_replaces_the_file",
        "test_metrics.py::test_output_keeps_its_owner",
        "test_measure.py::test_a_run_waits_for_another",
        "test_measure.py::test_runs_side_by_side",
        "test_metrics.py::test_output_that_cannot_be_replaced",
    ],
    "it expects the advice for Linux; test_advice.py has Windows'": [
        "test_doctor.py::test_a_container_without_its_gpu",
        "test_doctor.py::test_a_driver_that_does_not_start[cuInit-999",
        "test_doctor.py::test_a_driver_that_does_not_start[nvmlInit*-4",
        "test_doctor.py::test_a_missing_icd",
        "test_doctor.py::test_memory_that_is_held",
    ],
    "libzstd is not installed for Windows": ["test_check.py::test_code_from_cuda_13_fails"],
    "it is about Linux's shared libraries; tests/systems/windows has the DLL's": [
        "test_c_api.py::test_only_our_own_symbols",
        "test_python.py::test_current_is_the_gpu",
        "test_doctor.py::test_the_toolkits_stub",
        "test_doctor.py::test_a_compatibility_library",
        "test_doctor.py::test_an_upgrade_without_a_reboot",
        "test_vulkan.py::test_drivers_are_found_by_the_loaders_rules",
    ],
    "DXGI shares the fault, or answers in the driver's place": [
        "test_doctor.py::test_a_driver_that_does_not_start[load-crash",
        "test_run.py::test_a_driver_that_is_slow",
        "test_sets.py::test_a_total_cannot_be_refused",
        "test_memory.py::test_an_apis_capacity",
        "test_c_api.py::test_what_is_known_is_filled",
        "test_python.py::test_an_unknown_value_is_none",
        "test_fortran.py::test_what_is_known_is_filled",
    ],
    "it needs a process's number, and Wine's are not those of Linux": [
        "test_reservations.py::test_an_allocation_redeems",
        "test_ps.py::test_processes_reservations_and_the_queue",
        "test_ps.py::test_a_pid_stands_for",
        "test_pick.py::test_a_refusal_says_why",
        "test_reservations.py::test_a_reservation_lowers",
        "test_reservations.py::test_a_large_job_is_not_overtaken",
        "test_c_api.py::test_a_handle_keeps_no_runtime",
    ],
    "it runs a Linux program with the library or under `run`": [
        "test_reservations.py::test_what_a_child_of_the_job",
        "test_reservations.py::test_a_program_reserves_for_itself",
        "test_ps.py::test_a_command_line_cannot_steer",
        "test_c_and_cpp.py::test_in_cpp[a_reservation_ends",
        "test_run.py::test_a_real_mpirun",
        "test_cluster.py::test_recordings_survive_mpirun",
        "test_doctor.py::test_the_c_api_gives",
        "test_pick.py::test_exports_work_in_their_shell",
        "test_manual.py::test_each_shell_completes",
        "test_manual.py::test_a_command_is_not_offered",
    ],
}

UNDER_QEMU = {
    "the command is a script there, which cannot be copied": [
        "test_check.py::test_a_folder_that_cannot_be_searched"
    ],
    "libzstd is not installed for that processor": [
        "test_check.py::test_code_from_cuda_13_fails_under_an_older_driver[options1"
    ],
    "the toolkit's library is for this machine's processor": ["test_doctor.py::test_the_toolkits_stub"],
    "QEMU forgets an ignored signal when its program becomes another": [
        "test_run.py::test_the_command_inherits_no_child_descriptor_or_signal_setting[nohup"
    ],
    "this machine's Python cannot load a library for another processor": [
        "test_python.py::",
        "test_python_objects.py::",
        "test_doctor.py::test_the_c_api_gives",
        "test_reservations.py::test_what_a_child_of_the_job",
        "test_reservations.py::test_a_program_reserves_for_itself",
    ],
}


def reason_to_skip(test):
    if not IS_WINDOWS and not IS_EMULATED:
        return None
    table = IN_ANY_CROSS_BUILD | (UNDER_WINE if IS_WINDOWS else UNDER_QEMU)
    return next((reason for reason, tests in table.items() if test.startswith(tuple(tests))), None)
