#include "runtime/values/text/code_pages.h"

#include "runtime/values/error.h"
#include "runtime/values/text/decoding.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

namespace millrace::text {

QStringDecoder decoderFor(int codePage) {
    QStringDecoder decoder(charsetOf(codePage).constData());
    if (!decoder.isValid()) {
        throw m::expressionError(QString("%1 is not a code page that Millrace knows.").arg(codePage), codePage);
    }
    return decoder;
}

QString decode(const QByteArray& bytes, int codePage) {
    QStringDecoder declared = decoderFor(codePage);
    const auto marked = QStringConverter::encodingForData(bytes);
    return marked ? QString(QStringDecoder(*marked).decode(bytes)) : QString(declared.decode(bytes));
}

QByteArray encode(const QString& text, int codePage, bool byteOrderMark) {
    if (!text.isValidUtf16()) {
        // As in .NET, half a surrogate pair becomes U+FFFD. Qt's encoder would drop it.
        return encode(QString::fromStdU32String(text.toStdU32String()), codePage, byteOrderMark);
    }
    const QByteArray name = decoderFor(codePage).name();
    if (name.startsWith("UTF-")) {
        return QStringEncoder(name.constData()).encode(byteOrderMark ? QChar(QChar::ByteOrderMark) + text : text);
    }
    // Qt leaves ICU's own substitute in place, which is an invisible control character.
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer converter(ucnv_open(name.constData(), &status));
    ucnv_setSubstString(converter.getAlias(), u"?", 1, &status);
    const icu::UnicodeString source(UBool(0), QStringView(text).utf16(), int(text.size()));
    UErrorCode measuring = status;
    QByteArray bytes(source.extract(nullptr, 0, converter.getAlias(), measuring), Qt::Uninitialized);
    source.extract(bytes.data(), int(bytes.size()), converter.getAlias(), status);
    if (U_FAILURE(status) != 0) {
        throw m::dataFormatError(QString("The text cannot be written in code page %1.").arg(codePage));
    }
    return bytes;
}

QString fromUtf8(std::string_view bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) {
        return QStringDecoder(QStringDecoder::Utf8, QStringDecoder::Flag::ConvertInitialBom)
            .decode(QByteArrayView(bytes));
    }
    return QString::fromUtf8(bytes.data(), std::ssize(bytes));
}

} // namespace millrace::text
