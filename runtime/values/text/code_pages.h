#pragma once

#include <QStringDecoder>

#include <string_view>

namespace millrace::text {

inline constexpr int utf8CodePage = 65001;

/// For a Windows code page number, as M's TextEncoding gives. Raises an M error for one that is unknown.
QStringDecoder decoderFor(int codePage);

/// A byte order mark is dropped, and overrules the code page.
QString decode(const QByteArray& bytes, int codePage);

/// A character that the code page lacks becomes a question mark. Only Unicode has a byte order mark.
QByteArray encode(const QString& text, int codePage, bool byteOrderMark = false);

/// Unlike QString::fromUtf8, keeps a U+FEFF at the start.
QString fromUtf8(std::string_view bytes);

} // namespace millrace::text
