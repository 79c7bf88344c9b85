#pragma once

// A pipe joins parent and helper. The helper inherits its end, and no other handle.
namespace wg::platform {

// The variable that holds that handle's number.
constexpr const char* channel_variable = "WHICHGPU_HELPER_CHANNEL";
constexpr unsigned channel_capacity = 65536;

}  // namespace wg::platform
