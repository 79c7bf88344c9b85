// The three calls of gdi32.dll that tell where an adapter is. A handle is the card's place in "gpus".
#include <cstring>

#include "support/call.hpp"

std::string fake::driver_name() { return "gdi"; }

namespace fake::dxgi {

constexpr int invalid_parameter = static_cast<int>(0xC000000D);

struct Opening {
    unsigned char luid[8];
    int adapter;
};

struct Query {
    int adapter;
    int type;
    void* data;
    unsigned size;
};

FAKE_EXPORT int D3DKMTOpenAdapterFromLuid(Opening* opening) {
    return call("D3DKMTOpenAdapterFromLuid", [&] {
        for (int place = 0; place < machine()["gpus"].size(); ++place) {
            const auto luid = uuid_bytes(machine()["gpus"].at(place)["luid"].text);
            if (std::memcmp(luid.data(), opening->luid, 8) == 0) return put(&opening->adapter, place);
        }
        return invalid_parameter;
    });
}

FAKE_EXPORT int D3DKMTQueryAdapterInfo(const Query* query) {
    return call("D3DKMTQueryAdapterInfo", query->adapter, [&] {
        const Node& card = machine()["gpus"].at(query->adapter);
        const PciAddress pci = parse_pci(card["pci"].text);
        const unsigned address[] = {pci.bus, pci.device, pci.function};
        const unsigned type = card["dxgi"]["indirect"].number != 0 ? 0x42 : 0x3;
        if (query->type == 6 && query->size == sizeof address)
            return put_bytes(query->data, address, query->size);
        if (query->type == 15 && query->size == sizeof type)
            return put_bytes(query->data, &type, query->size);
        return invalid_parameter;
    });
}

FAKE_EXPORT int D3DKMTCloseAdapter(const int* adapter) {
    return call("D3DKMTCloseAdapter", *adapter, [] { return 0; });
}

}  // namespace fake::dxgi
