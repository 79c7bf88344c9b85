#include "support/call.hpp"

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <thread>

namespace fake {
namespace {

struct Hook {
    std::recursive_mutex mutex;
    std::map<const Node*, std::int64_t> matches;  // how often each fault has applied
    bool nonsense = false;
};

Hook& hook() {
    static auto& state = *new Hook;
    return state;
}

bool applies(const Node& fault, const std::string& function, int gpu) {
    const std::string& wanted = fault["call"].text;
    const bool named = wanted.ends_with('*')
                           ? function != "load" && function.starts_with(wanted.substr(0, wanted.size() - 1))
                           : function == wanted;
    if (!named || fault["gpu"].number_or(gpu) != gpu) return false;
    if (fault["driver"].text_or(driver_name()) != driver_name()) return false;
    const std::int64_t turn = ++hook().matches[&fault] - fault["after"].number;
    return turn > 0 && turn <= fault["times"].number_or(turn);
}

void print_everywhere(const std::string& text) {
    for (std::FILE* stream : {stdout, stderr}) {
        std::fputs(text.c_str(), stream);
        std::fflush(stream);
    }
}

const int loaded = call("load", [] { return 0; });

}  // namespace

Call::Call(const char* function, int gpu) : lock_(hook().mutex) {
    reread_machine();
    hook().nonsense = false;
    if (const Node& log = machine()["log"]; log.exists) {
        append_line(log.text, std::to_string(process_id()) + " " + driver_name() + " " + function + " " +
                                  std::to_string(gpu));
    }
    for (const Node& fault : machine()["faults"].items) {
        if (applies(fault, function, gpu)) suffer(fault);
    }
}

void Call::suffer(const Node& fault) {
    const std::string& action = fault["action"].text;
    const int code = static_cast<int>(fault["code"].number);
    if (action == "fail") failure_ = code;
    if (action == "nonsense") hook().nonsense = true;
    if (action == "print") print_everywhere(fault["text"].text_or("noise from a driver\n"));
    if (action == "crash") die(SIGSEGV);
    if (action == "abort") die(SIGABRT);
    if (action == "exit") std::_Exit(code);
    if (action == "hang") {
        // Not for ever, so that a failed test leaves no process for long.
        std::this_thread::sleep_for(std::chrono::milliseconds(fault["milliseconds"].number_or(120'000)));
    }
}

int put_bytes(void* out, const void* bytes, std::size_t size) {
    if (hook().nonsense) {
        std::memset(out, 0xff, size);
    } else {
        std::memcpy(out, bytes, size);
    }
    return 0;
}

int put_text(char* out, std::size_t capacity, const std::string& text) {
    if (hook().nonsense) {
        std::memset(out, 0xff, capacity);
    } else {
        std::snprintf(out, capacity, "%s", text.c_str());
    }
    return 0;
}

}  // namespace fake
