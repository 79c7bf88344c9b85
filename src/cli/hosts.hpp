#pragma once

#include <vector>

#include "cli/target.hpp"

// For the commands that also answer across the hosts of many recordings.
namespace wg::cli {

using HostAnswer = Outcome (*)(Machine& machine, const Arguments& arguments);
// It may consume the hosts: to merge one at a time keeps a large cluster's memory low.
using ClusterAnswer = Outcome (*)(std::vector<Snapshot>& hosts, const Arguments& arguments);

Outcome with_hosts(const Arguments& arguments, HostAnswer for_one, ClusterAnswer for_many);

// Whether the answer for a cluster is "no" if any host says no, or only if every host does.
enum class NoIf { any_host, every_host };

// Answers for one host after another, with its name before each line, or in each JSON document.
Outcome with_each_host(const Arguments& arguments, HostAnswer answer, NoIf no_if);

// Says on standard error what keeps this host's answer from being whole.
void print_host_caveats(const Inventory& inventory);

}  // namespace wg::cli
