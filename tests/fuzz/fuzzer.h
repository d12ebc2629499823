#pragma once

#include <QByteArray>

#include <cstdint>

namespace millrace {

inline void require(bool holds, const char* promise) {
    if (!holds) {
        qFatal("Broken promise: %s", promise);
    }
}

inline QByteArray bytesOf(const std::uint8_t* data, std::size_t size) {
    return {reinterpret_cast<const char*>(data), qsizetype(size)};
}

} // namespace millrace
