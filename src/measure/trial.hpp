#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "platform/child.hpp"

// The helper's side of `measure`, and the only code that allocates on a GPU for it.
//
// The helper is started as `whichgpu-helper measure DRIVER`. Each request is a line "VERB ARGUMENT", and is
// answered with a line that holds a number, or else says what went wrong.
namespace wg::measure {

constexpr const char* helper_word = "measure";

namespace verb {
constexpr std::string_view cuda = "cuda";        // ID: makes a context there
constexpr std::string_view opencl = "opencl";    // "PLATFORM INDEX", within the driver: the same
constexpr std::string_view free = "free";        // CUDA: the memory that is free
constexpr std::string_view another = "another";  // CUDA: what a second context takes
constexpr std::string_view largest = "largest";  // CUDA, LIMIT: the largest allocation
constexpr std::string_view write = "write";  // OpenCL, BYTES: 1 if such a buffer can be written to, else 0
constexpr std::string_view release = "release";  // gives up the context
}  // namespace verb

// A context, which lasts as long as this object.
class Trial {
public:
    virtual ~Trial() = default;
    virtual Result<std::int64_t> answer(std::string_view asked, std::int64_t argument) = 0;
};

Result<std::unique_ptr<Trial>> start_cuda_trial(std::string_view id);
Result<std::unique_ptr<Trial>> start_opencl_trial(const std::string& driver, std::string_view place);

void serve_trials(platform::ParentChannel& parent, const std::string& driver);

}  // namespace wg::measure
