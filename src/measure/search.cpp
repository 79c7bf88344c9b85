#include "measure/search.hpp"

namespace wg::measure {

Result<std::int64_t> bisect_size(std::int64_t low, std::int64_t high, std::int64_t step,
                                 const std::function<Result<bool>(std::int64_t)>& fits) {
    while (high - low >= step) {
        const std::int64_t steps = (high - low) / step;
        const std::int64_t size = low + (steps + 1) / 2 * step;
        const auto fitted = fits(size);
        if (!fitted) return fail(fitted);
        if (*fitted) {
            low = size;
        } else {
            high = size - step;
        }
    }
    return low;
}

}  // namespace wg::measure
