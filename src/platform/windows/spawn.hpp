#pragma once

#include <string>
#include <vector>

#include "platform/child.hpp"
#include "platform/windows/system.hpp"

// What starting any process needs.
namespace wg::platform {

// This process's environment with `changes`, as CreateProcessW takes it.
std::wstring environment_block(const EnvironmentChanges& changes);

// A job with these JOB_OBJECT_LIMIT flags. Empty on failure.
Handle create_job(DWORD limits);

}  // namespace wg::platform
