/* Runs a command, and prints its status, its wall time, its own CPU time and that of the processes which it
 * leaves behind (all in ms), and its peak memory in KiB.
 *
 * The clock stops once the command has ended and its output is closed, as it does for `$(command)`. Helpers
 * that are still ending are then waited for, so that they are counted and do not slow the next run. */
#define _DEFAULT_SOURCE

#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char** environ;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static double cpu_time(const struct rusage* usage) {
    return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1e3 +
           (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e3;
}

int main(int argc, char** argv) {
    int output[2];
    if (argc < 2 || pipe(output) != 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) return 2;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, output[0]);
    posix_spawn_file_actions_addclose(&actions, output[1]);

    const double start = now();
    pid_t child;
    if (posix_spawnp(&child, argv[1], &actions, NULL, argv + 1, environ) != 0) return 2;
    close(output[1]);
    char ignored[65536];
    while (read(output[0], ignored, sizeof ignored) > 0) continue;
    int status;
    struct rusage own, other;
    wait4(child, &status, 0, &own);
    const double wall = now() - start;

    double left_behind = 0;
    while (wait4(-1, NULL, 0, &other) > 0) left_behind += cpu_time(&other);
    printf("%d %f %f %f %ld\n", status, wall, cpu_time(&own), left_behind, own.ru_maxrss);
    return 0;
}
