#pragma once

#include "runtime/values/error.h"

#include <QIODevice>

#include <memory>
#include <optional>
#include <string>

struct UConverter;

/// Reading the text of files, where bytes that are no characters of the encoding must not pass for any.
namespace millrace::text {

/// The name by which ICU and Qt know a Windows code page, if they do.
QByteArray charsetOf(int codePage);

/// The code page that a byte order mark shows, if the bytes start with one.
std::optional<int> markedCodePage(const QByteArray& bytes);

/// The offset of the first byte that is not UTF-8, or npos.
size_t firstInvalid(std::string_view text);

/// The text around an offset, within its line, for a message.
QString excerpt(std::string_view text, size_t at);

/// Of any kind: LF, CRLF or CR.
qint64 countLineBreaks(std::string_view text);

/// Its path or address in quotes, for a message.
QString nameOf(const m::Binary& content);

/// Gives text in any code page as UTF-8. A byte order mark is dropped, and overrules the code page. What is not valid
/// in the code page comes out as a byte that `firstInvalid` finds, so that the caller can tell in which row it lies.
class Utf8Reader {
public:
    Utf8Reader(std::unique_ptr<QIODevice> device, int codePage, QString name);

    /// Appends what the next `count` bytes stand for, which may end within a character. False at the end.
    bool read(std::string& text, size_t count);

    /// For the byte at an offset of `text`. `place` is such as "Row 7".
    m::Error invalid(const QString& place, std::string_view text, size_t at) const;

private:
    QByteArray convert(std::string_view bytes);

    std::unique_ptr<QIODevice> device_;
    int codePage_;
    QString name_;
    bool marked_ = false;
    std::shared_ptr<UConverter> converter_; ///< Null for UTF-8.
};

/// All of a binary as UTF-8. Raises an error that names the first line that is not valid in the code page.
QByteArray readUtf8(const m::Binary& content, int codePage);

} // namespace millrace::text
