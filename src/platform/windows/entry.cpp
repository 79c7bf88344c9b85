#include "platform/entry.hpp"

#include <fcntl.h>
#include <io.h>

#include <cstdio>

#include "platform/windows/system.hpp"

namespace wg::platform {

std::vector<std::string> start_program(int count, wchar_t** arguments) {
    for (std::FILE* stream : {stdout, stderr}) ::_setmode(::_fileno(stream), _O_BINARY);
    for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
        HANDLE console = ::GetStdHandle(stream);
        DWORD mode = 0;
        if (::GetConsoleMode(console, &mode))
            ::SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    std::vector<std::string> words;
    for (int i = 1; i < count; ++i) words.push_back(narrow(arguments[i]));
    return words;
}

}  // namespace wg::platform
