// The handle of whichgpu.h, for C++17. Programs include whichgpu.hpp.
#ifndef WHICHGPU_MACHINE_HPP
#define WHICHGPU_MACHINE_HPP

#include <memory>
#include <type_traits>
#include <vector>

#include "doctor.h"
#include "error.hpp"
#include "values.hpp"

namespace whichgpu {
namespace detail {

template <auto Release>
struct Releaser {
    template <typename Handle>
    void operator()(Handle* handle) const {
        Release(handle);
    }
};

// Throws any other failure.
inline bool is_known(int status) {
    if (status != WHICHGPU_UNKNOWN) check(status);
    return status == WHICHGPU_OK;
}

inline bool is_version_key(std::string_view key) {
    const char* name = nullptr;
    const char* type = nullptr;
    for (int index = 0; index < whichgpu_key_count(); ++index) {
        check(whichgpu_key(index, &name, &type, nullptr, nullptr));
        if (name == key) return std::string_view(type) == "version";
    }
    return false;
}

inline Memory memory_of(int status, std::int64_t available, std::int64_t total) {
    is_known(status);
    const auto size = [](std::int64_t bytes) { return bytes < 0 ? std::nullopt : std::optional(bytes); };
    return {size(available), size(total)};
}

}  // namespace detail

// For many questions or repeated ones. It starts a driver when a question first needs it, and keeps it
// running only if a refresh needs it. It can be moved, and threads may share it.
class Machine {
public:
    // The flags are WHICHGPU_OPEN_ALL and its like.
    explicit Machine(unsigned flags = 0) {
        whichgpu_machine* opened = nullptr;
        detail::check(whichgpu_open(flags, &opened));
        handle_.reset(opened);
    }

    // "from", "sources", "timeout", "sysroot" or "helper", before the first question.
    void set_option(const std::string& name, const std::string& value) {
        detail::check(whichgpu_set_option(handle(), name.c_str(), value.c_str()));
    }
    // Reads memory and sensors again.
    void refresh() { detail::check(whichgpu_refresh(handle())); }
    [[nodiscard]] whichgpu_machine* handle() const { return handle_.get(); }

    // T is an integer or floating-point type, bool, Triple, Version or, for any key, std::string. An integer
    // that T cannot hold is thrown as WHICHGPU_WRONG_TYPE.
    template <typename T>
    [[nodiscard]] std::optional<T> get(const std::string& key, const Spelling& device = {}) const {
        T value{};
        if (detail::is_known(read(device.c_str(), key.c_str(), value))) return value;
        return std::nullopt;
    }

    [[nodiscard]] Detail detail_of(const std::string& key, const Spelling& device = {}) const {
        Texts texts{};
        detail::check(
            whichgpu_machine_detail(handle(), device.c_str(), key.c_str(), &texts[0], &texts[1], &texts[2]));
        return {texts[0], texts[1], texts[2]};
    }

    // What this process can allocate now, and the device's own memory.
    [[nodiscard]] Memory memory(const Spelling& device = {}) const {
        std::int64_t available = 0;
        std::int64_t total = 0;
        const int status = whichgpu_machine_memory(handle(), device.c_str(), &available, &total);
        return detail::memory_of(status, available, total);
    }

    [[nodiscard]] Device device(const Spelling& which = {}) const {
        Device found;
        detail::check(read(which.c_str(), "id", found.id));
        // Memory starts the driver, which has better names than the list of PCI ids.
        found.memory.available = get<std::int64_t>("memory.available", found);
        found.memory.free = get<std::int64_t>("memory.free", found);
        found.memory.used = get<std::int64_t>("memory.used", found);
        found.memory.total = get<std::int64_t>("memory.total", found);
        found.usable = get<bool>("usable", found).value_or(false);
        found.visible = get<bool>("visible", found).value_or(false);
        found.suspended = get<bool>("suspended", found).value_or(false);
        found.index = static_cast<int>(get<std::int64_t>("index", found).value_or(-1));
        if (const auto partition = get<std::int64_t>("partition", found))
            found.partition = static_cast<int>(*partition);
        found.name = get<std::string>("name", found).value_or("");
        found.vendor = get<std::string>("vendor", found).value_or("");
        found.uuid = get<std::string>("uuid", found);
        found.pci = get<std::string>("pci", found);
        return found;
    }

    [[nodiscard]] std::vector<Device> devices(const std::vector<std::string>& spellings) const {
        std::vector<Device> found;
        for (const std::string& spelling : spellings) found.push_back(device(spelling));
        return found;
    }

    [[nodiscard]] std::vector<Device> devices() const {
        return devices(rows<std::string>(whichgpu_device_count, [&](int row, Texts& texts) {
            detail::check(whichgpu_device_id(handle(), row, &texts[0]));
            return texts[0];
        }));
    }

    [[nodiscard]] std::vector<Device> partitions(const Spelling& parent = {}) const {
        const auto count = [&](whichgpu_machine* machine, int* rows) {
            return whichgpu_partition_count(machine, parent.c_str(), rows);
        };
        return devices(rows<std::string>(count, [&](int row, Texts& texts) {
            detail::check(whichgpu_partition_id(handle(), parent.c_str(), row, &texts[0]));
            return texts[0];
        }));
    }

    // Why a GPU cannot be used, and the fix; the worst first.
    [[nodiscard]] std::vector<Finding> doctor() const {
        return rows<Finding>(whichgpu_finding_count, [&](int row, Texts& texts) {
            detail::check(whichgpu_finding(handle(), row, &texts[0], &texts[1], &texts[2], &texts[3]));
            return Finding{texts[0], texts[1], texts[2], texts[3]};
        });
    }

    // What became of each source that has been asked so far.
    [[nodiscard]] std::vector<Source> sources() const {
        return rows<Source>(whichgpu_source_count, [&](int row, Texts& texts) {
            detail::check(whichgpu_source(handle(), row, &texts[0], &texts[1], &texts[2]));
            return Source{texts[0], texts[1], texts[2]};
        });
    }

    // The document of `whichgpu show --json`.
    [[nodiscard]] std::string json() const {
        const char* text = nullptr;
        detail::check(whichgpu_machine_json(handle(), nullptr, &text));
        return text;
    }

    [[nodiscard]] bool is_replayed() const {
        int replayed = 0;
        detail::check(whichgpu_is_replayed(handle(), &replayed));
        return replayed != 0;
    }

private:
    using Texts = std::array<const char*, 4>;

    template <typename Row, typename Count, typename Read>
    std::vector<Row> rows(Count count_rows, Read read_row) const {
        int count = 0;
        detail::check(count_rows(handle(), &count));
        std::vector<Row> all;
        Texts texts{};
        for (int row = 0; row < count; ++row) all.emplace_back(read_row(row, texts));
        return all;
    }

    template <typename Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    int read(const char* device, const char* key, Integer& value) const {
        std::int64_t number = 0;
        const int status = whichgpu_machine_get_int(handle(), device, key, &number);
        if (status != WHICHGPU_OK) return status;
        value = static_cast<Integer>(number);
        if (static_cast<std::int64_t>(value) != number || (number < 0 && std::is_unsigned_v<Integer>)) {
            throw Error(WHICHGPU_WRONG_TYPE, std::string(key) + " is " + std::to_string(number) +
                                                 ", which does not fit this type: use std::int64_t");
        }
        return status;
    }
    template <typename Real, std::enable_if_t<std::is_floating_point_v<Real>, int> = 0>
    int read(const char* device, const char* key, Real& value) const {
        double number = 0;
        const int status = whichgpu_machine_get_double(handle(), device, key, &number);
        value = static_cast<Real>(number);
        return status;
    }
    int read(const char* device, const char* key, Triple& value) const {
        return whichgpu_machine_get_triple(handle(), device, key, value.data());
    }
    int read(const char* device, const char* key, bool& value) const {
        std::int64_t number = 0;
        const int status = read(device, key, number);
        value = number > 0;
        return status;
    }
    int read(const char* device, const char* key, std::string& value) const {
        const char* text = nullptr;
        const int status = whichgpu_machine_get_string(handle(), device, key, &text);
        value = text;
        return status;
    }
    int read(const char* device, const char* key, Version& value) const {
        std::string text;
        const int status = read(device, key, text);
        if (status != WHICHGPU_OK) return status;
        if (!detail::is_version_key(key))
            throw Error(WHICHGPU_WRONG_TYPE, std::string(key) + " is not a version");
        value = {std::stoi(text), std::stoi(text.substr(text.find('.') + 1))};
        return status;
    }

    std::unique_ptr<whichgpu_machine, detail::Releaser<whichgpu_close>> handle_;
};

}  // namespace whichgpu

#endif
