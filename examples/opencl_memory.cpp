// Will an OpenCL buffer of this size fit? OpenCL tells only a device's capacity, and not what is in use.
//
//     c++ -std=c++17 opencl_memory.cpp $(pkg-config --cflags --libs whichgpu) && ./a.out 768MB
#include <iostream>
#include <whichgpu/whichgpu.hpp>

int main(int argc, char** argv) try {
    const std::int64_t wanted = whichgpu::parse_size(argc > 1 ? argv[1] : "768MB");
    const whichgpu::Machine machine(WHICHGPU_OPEN_ALL);
    bool fits_somewhere = false;

    for (const whichgpu::Device& device : machine.devices()) {
        const auto largest = machine.get<std::int64_t>("opencl.max_allocation", device);
        if (!largest) continue;  // OpenCL does not have this device
        const auto available = device.memory.available;

        std::cout << device.name << ": ";
        if (available && wanted > *available) {
            std::cout << "no, only " << (*available >> 20) << " MiB is available\n";
        } else if (wanted > *largest) {
            std::cout << "not in one buffer, which may have " << (*largest >> 20) << " MiB\n";
        } else if (!available) {
            std::cout << "cannot tell: " << machine.detail_of("memory.available", device).note << '\n';
        } else {
            std::cout << "yes\n";
            fits_somewhere = true;
        }
    }
    return fits_somewhere ? 0 : 1;
} catch (const whichgpu::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
