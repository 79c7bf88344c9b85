#include "api/boundary.hpp"

#include "whichgpu/select.h"
#include "whichgpu_build.hpp"

namespace wg::api {
namespace {

static_assert(static_cast<int>(Failure::no_match) == WHICHGPU_NO_MATCH);
static_assert(static_cast<int>(Failure::out_of_memory) == WHICHGPU_OUT_OF_MEMORY);

// A fixed array needs no memory to report the lack of it, and is still there while the thread's objects are
// being destroyed.
thread_local char last_error[4096];
thread_local char rank_warning[1024];

// Built as the library loads. A fork in the middle of building it would leave the child waiting for ever.
[[maybe_unused]] const auto& table_of_sources = sources_of(Key::id);

int keep_error(Failure failure, std::string_view message) noexcept {
    last_error[message.copy(last_error, sizeof last_error - 1)] = '\0';
    return static_cast<int>(failure);
}

Result<Machine> open_machine(const whichgpu_machine& handle) {
    auto settings = read_settings(handle.options);
    if (!settings) return fail(settings);
    settings->in_process |= (handle.flags & WHICHGPU_OPEN_IN_PROCESS) != 0;
    settings->all_devices = (handle.flags & WHICHGPU_OPEN_ALL) != 0;
    settings->may_wake = (handle.flags & WHICHGPU_OPEN_LEAVE_ASLEEP) == 0;
    return Machine::open(*settings);
}

}  // namespace

int guard(const std::function<Result<>()>& work) noexcept {
    const platform::CancellationDelay until_return;
    try {
        // They go only after the work, since the caller may be passing one of them back in.
        const auto earlier_texts = take_texts_of_last_call();
        const Result<> done = work();
        return done ? WHICHGPU_OK : keep_error(done.error().failure, done.error().message);
    } catch (const std::bad_alloc&) {
        return keep_error(Failure::out_of_memory, "the host is out of memory");
    } catch (const std::exception& error) {
        return keep_error(Failure::system, error.what());
    } catch (...) {
        return keep_error(Failure::system, "a driver threw an exception");
    }
}

Result<std::unique_lock<std::mutex>> lock_handle(whichgpu_machine& handle) {
    std::unique_lock lock(handle.mutex, std::try_to_lock);
    const std::int64_t process = platform::process_id();
    if (!lock && handle.process != process) {
        return fail(Failure::invalid,
                    "another thread was using the handle when this process was forked. Open a new one");
    }
    if (!lock) lock.lock();
    handle.process = process;
    return lock;
}

int with_machine(whichgpu_machine* handle, const std::function<Result<>(Machine&)>& work) noexcept {
    return guard([&]() -> Result<> {
        if (!handle) return fail(Failure::invalid, "the handle is null");
        const auto lock = lock_handle(*handle);
        if (!lock) return fail(lock);
        if (!handle->machine) {
            auto opened = open_machine(*handle);
            if (!opened) return fail(opened);
            handle->machine.emplace(std::move(*opened));
        }
        return work(*handle->machine);
    });
}

int with_own_machine(const std::function<Result<>(Machine&)>& work) {
    whichgpu_machine handle;
    return with_machine(&handle, work);
}

void keep_rank_warning(std::string_view warning) {
    rank_warning[warning.copy(rank_warning, sizeof rank_warning - 1)] = '\0';
}

Result<> copy_text(std::string_view text, char* buffer, std::size_t size) {
    if (!buffer) return {};
    if (size > 0) buffer[text.copy(buffer, size - 1)] = '\0';
    if (text.size() < size) return {};
    return fail(Failure::too_small, "the text needs a buffer of {} bytes, and this one has {}",
                text.size() + 1, size);
}

}  // namespace wg::api

whichgpu_machine::~whichgpu_machine() {
    const wg::platform::CancellationDelay while_helpers_end;
    machine.reset();
}

const char* whichgpu_version() { return wg::build::version; }

const char* whichgpu_last_error() { return wg::api::last_error; }

const char* whichgpu_rank_warning() { return wg::api::rank_warning; }
