#pragma once

#include <cstdint>
#include <functional>

#include "base/result.hpp"

namespace wg::measure {

// The largest size that fits, to within `step`, where `low` fits (or is 0) and nothing above `high` is tried.
// The first error of `fits` ends the search.
Result<std::int64_t> bisect_size(std::int64_t low, std::int64_t high, std::int64_t step,
                                 const std::function<Result<bool>(std::int64_t)>& fits);

}  // namespace wg::measure
