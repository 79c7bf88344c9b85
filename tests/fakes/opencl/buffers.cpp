// OpenCL's contexts and buffers, for one context at a time. As in NVIDIA's driver, a buffer takes its memory
// at its first use, and after one failure every later one fails too.
#include "opencl/buffers.hpp"

#include <map>

#include "support/call.hpp"
#include "support/memory.hpp"

struct _cl_mem {
    std::int64_t size;
    bool is_resident = false;
};

namespace fake::opencl {
namespace {

cl_device_id context_device = nullptr;
bool has_failed = false;

void hold_context_and(std::int64_t bytes) {
    const Node& device = device_node(context_device);
    hold_memory(device, device["memory"]["context"].number + bytes);
}

template <typename Object, typename Make>
Object make_object(const char* function, cl_int* error, Make make) {
    Object object = nullptr;
    const int code = call(function, [&] { return make(object); });
    if (error != nullptr) *error = code;
    return object;
}

cl_context CL_API_CALL create_context(const cl_context_properties*, cl_uint, const cl_device_id* devices,
                                      void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*), void*,
                                      cl_int* error) {
    return make_object<cl_context>("clCreateContext", error, [&](cl_context& context) {
        context_device = devices[0];
        context = reinterpret_cast<cl_context>(context_device);
        hold_context_and(0);
        return CL_SUCCESS;
    });
}

cl_int CL_API_CALL release_context(cl_context) {
    return call("clReleaseContext", [] {
        hold_memory(device_node(context_device), 0);
        return CL_SUCCESS;
    });
}

cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id, cl_command_queue_properties,
                                          cl_int* error) {
    return make_object<cl_command_queue>("clCreateCommandQueue", error, [&](cl_command_queue& queue) {
        queue = reinterpret_cast<cl_command_queue>(context);
        return CL_SUCCESS;
    });
}

cl_int CL_API_CALL accept_queue(cl_command_queue) { return CL_SUCCESS; }

cl_mem CL_API_CALL create_buffer(cl_context, cl_mem_flags, std::size_t size, void*, cl_int* error) {
    return make_object<cl_mem>("clCreateBuffer", error, [&](cl_mem& buffer) {
        buffer = new _cl_mem{static_cast<std::int64_t>(size)};
        return CL_SUCCESS;
    });
}

cl_int CL_API_CALL release_buffer(cl_mem buffer) {
    return call("clReleaseMemObject", [&] {
        delete buffer;
        hold_context_and(0);
        return CL_SUCCESS;
    });
}

cl_int use_buffer(cl_mem buffer, std::size_t end) {
    if (end > static_cast<std::size_t>(buffer->size)) return CL_INVALID_VALUE;
    const Node& device = device_node(context_device);
    const std::int64_t capacity = device["memory"]["total"].number - device["memory"]["reserved"].number;
    const std::int64_t largest =
        device["largest_buffer"].number_or(device["max_allocation"].number_or(capacity / 4));
    if (buffer->is_resident) return CL_SUCCESS;
    has_failed = has_failed || buffer->size > largest || buffer->size > free_memory(device);
    if (has_failed) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    hold_context_and(buffer->size);
    buffer->is_resident = true;
    return CL_SUCCESS;
}

// NVIDIA's fill counts in 32 bits.
cl_int CL_API_CALL fill_buffer(cl_command_queue, cl_mem buffer, const void*, std::size_t, std::size_t offset,
                               std::size_t size, cl_uint, const cl_event*, cl_event*) {
    return call("clEnqueueFillBuffer", [&] {
        return offset + size > INT32_MAX ? CL_OUT_OF_RESOURCES : use_buffer(buffer, offset + size);
    });
}

cl_int CL_API_CALL write_buffer(cl_command_queue, cl_mem buffer, cl_bool, std::size_t offset,
                                std::size_t size, const void*, cl_uint, const cl_event*, cl_event*) {
    return call("clEnqueueWriteBuffer", [&] { return use_buffer(buffer, offset + size); });
}

}  // namespace

void add_buffer_functions(cl_icd_dispatch& table) {
    table.clCreateContext = create_context;
    table.clReleaseContext = release_context;
    table.clCreateCommandQueue = create_queue;
    table.clReleaseCommandQueue = accept_queue;
    table.clFinish = accept_queue;
    table.clCreateBuffer = create_buffer;
    table.clReleaseMemObject = release_buffer;
    table.clEnqueueFillBuffer = fill_buffer;
    table.clEnqueueWriteBuffer = write_buffer;
}

void* buffer_function(std::string_view name) {
    const std::map<std::string_view, void*> functions{
        {"clCreateContext", reinterpret_cast<void*>(create_context)},
        {"clReleaseContext", reinterpret_cast<void*>(release_context)},
        {"clCreateCommandQueue", reinterpret_cast<void*>(create_queue)},
        {"clReleaseCommandQueue", reinterpret_cast<void*>(accept_queue)},
        {"clFinish", reinterpret_cast<void*>(accept_queue)},
        {"clCreateBuffer", reinterpret_cast<void*>(create_buffer)},
        {"clReleaseMemObject", reinterpret_cast<void*>(release_buffer)},
        {"clEnqueueFillBuffer", reinterpret_cast<void*>(fill_buffer)},
        {"clEnqueueWriteBuffer", reinterpret_cast<void*>(write_buffer)},
    };
    return functions.contains(name) ? functions.at(name) : nullptr;
}

}  // namespace fake::opencl
