#include "runtime/connectors/postgres/copy_text.h"

#include <utility>

namespace millrace::database::postgres {
namespace {

/// In place.
std::string_view unescaped(char* begin, const char* end) {
    static constexpr std::string_view letters = "bfnrtv";
    static constexpr std::string_view controls = "\b\f\n\r\t\v";
    if (std::string_view(begin, end) == "\\N") {
        return {};
    }
    char* to = begin;
    for (const char* from = begin; from < end; ++from) {
        const size_t letter = *from == '\\' ? letters.find(*++from) : std::string_view::npos;
        *to++ = letter == std::string_view::npos ? *from : controls[letter];
    }
    return {begin, to};
}

} // namespace

void splitCopyLine(std::span<char> line, std::vector<std::string_view>& cells) {
    bool escapes = false;
    for (char *begin = line.data(), *at = begin, *end = begin + line.size(); at < end; ++at) {
        escapes = escapes || *at == '\\';
        if (*at == '\t' || *at == '\n') {
            cells.push_back(std::exchange(escapes, false) ? unescaped(begin, at) : std::string_view(begin, at));
            begin = at + 1;
        }
    }
}

void appendEscaped(QByteArray& line, const QByteArray& cell) {
    for (const char byte : cell) {
        const char letter = byte == '\\' ? '\\' : byte == '\t' ? 't' : byte == '\n' ? 'n' : byte == '\r' ? 'r' : '\0';
        if (letter != '\0') {
            line += '\\';
        }
        line += letter != '\0' ? letter : byte;
    }
}

} // namespace millrace::database::postgres
