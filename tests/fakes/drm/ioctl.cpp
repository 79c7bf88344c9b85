// Answers Intel's memory queries in place of the kernel, through LD_PRELOAD. A render node is a plain file
// that holds its card's place in "gpus".
#include <libdrm/i915_drm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>

#include "support/call.hpp"

std::string fake::driver_name() { return "drm"; }

namespace fake::drm {
namespace {

// From Linux 6.12's xe_drm.h, which is newer than the headers that the tests can count on.
constexpr unsigned long xe_query_request = 0xC0286440;

struct XeQuery {
    __u64 extensions;
    __u32 query, size;
    __u64 data, reserved[2];
};

struct XeRegion {
    __u16 mem_class, instance;
    __u32 min_page_size;
    __u64 total_size, used, cpu_visible_size, cpu_visible_used, reserved[6];
};

struct Region {
    __u16 memory_class;
    __u64 size, used;
};

std::vector<Region> regions_of(const Node& card) {
    const auto size = static_cast<__u64>(card["memory"]["total"].number);
    const auto used =
        static_cast<__u64>(machine()["perfmon"].number != 0 ? card["memory"]["used"].number : 0);
    if (card["integrated"].number != 0) return {{I915_MEMORY_CLASS_SYSTEM, size, used}};
    const auto tiles = static_cast<__u64>(card["tiles"].number_or(1));
    std::vector<Region> regions{{I915_MEMORY_CLASS_SYSTEM, __u64{64} << 30, 0}};
    regions.insert(regions.end(), tiles, {I915_MEMORY_CLASS_DEVICE, size / tiles, used / tiles});
    return regions;
}

int answer_i915(const Node& card, const drm_i915_query& query) {
    if (card["driver"].text != "i915") return EINVAL;
    auto& item = *reinterpret_cast<drm_i915_query_item*>(query.items_ptr);
    const std::vector<Region> regions = regions_of(card);
    const auto length = static_cast<__s32>(sizeof(drm_i915_query_memory_regions) +
                                           regions.size() * sizeof(drm_i915_memory_region_info));
    const bool is_known = item.query_id == DRM_I915_QUERY_MEMORY_REGIONS && card["old_kernel"].number == 0;
    if (!is_known || item.length < length) {
        item.length = is_known && item.length == 0 ? length : -EINVAL;
        return 0;
    }
    auto& reply = *reinterpret_cast<drm_i915_query_memory_regions*>(item.data_ptr);
    for (const Region& region : regions) {
        drm_i915_memory_region_info& info = reply.regions[reply.num_regions++];
        info.region.memory_class = region.memory_class;
        info.probed_size = region.size;
        info.unallocated_size =
            region.size - (region.memory_class == I915_MEMORY_CLASS_DEVICE ? region.used : 0);
    }
    item.length = length;
    return 0;
}

int answer_xe(const Node& card, XeQuery& query) {
    if (card["driver"].text != "xe" || query.query != 1) return EINVAL;
    const std::vector<Region> regions = regions_of(card);
    const auto size = static_cast<__u32>(sizeof(__u64) + regions.size() * sizeof(XeRegion));
    if (query.size == 0) {
        query.size = size;
        return 0;
    }
    if (query.size != size) return EINVAL;
    *reinterpret_cast<__u32*>(query.data) = static_cast<__u32>(regions.size());
    auto* next = reinterpret_cast<XeRegion*>(query.data + sizeof(__u64));
    for (const Region& region : regions) *next++ = {region.memory_class, 0, 4096, region.size, region.used};
    return 0;
}

int answer(int node, unsigned long request, void* argument) {
    char text[8]{};
    if (::pread(node, text, sizeof text - 1, 0) <= 0) return ENOTTY;
    const int place = std::atoi(text);
    return call("ioctl", place, [&] {
        const Node& card = machine()["gpus"].at(place);
        return request == xe_query_request ? answer_xe(card, *static_cast<XeQuery*>(argument))
                                           : answer_i915(card, *static_cast<drm_i915_query*>(argument));
    });
}

}  // namespace
}  // namespace fake::drm

FAKE_EXPORT int ioctl(int descriptor, unsigned long request, ...) noexcept {
    std::va_list rest;
    va_start(rest, request);
    void* const argument = va_arg(rest, void*);
    va_end(rest);
    if (request != DRM_IOCTL_I915_QUERY && request != fake::drm::xe_query_request) {
        return static_cast<int>(::syscall(SYS_ioctl, descriptor, request, argument));
    }
    const int error = fake::drm::answer(descriptor, request, argument);
    errno = error;
    return error == 0 ? 0 : -1;
}
