#include "sources/cuda/source.hpp"
#include "sources/host/source.hpp"
#include "sources/nvml/source.hpp"
#include "sources/opencl/source.hpp"
#include "sources/reader.hpp"
#include "sources/sysfs/source.hpp"

namespace wg {
namespace {

constexpr SourceAccess access_table[] = {
    {Source::host, host::open},
    {Source::sysfs, sysfs::open},
    {Source::nvml, nvml::open},
    {Source::cuda, cuda::open, nullptr, cuda::environment},
    {Source::opencl, opencl::open, opencl::list_drivers},
};

}  // namespace

const SourceAccess* access_to(Source source) {
    for (const SourceAccess& row : access_table) {
        if (row.source == source) return &row;
    }
    return nullptr;
}

}  // namespace wg
