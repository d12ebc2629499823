#include "runtime/m/library/formats/formats.h"

#include "runtime/m/values/binary.h"
#include "runtime/text/code_pages.h"
#include "runtime/text/decoding.h"

namespace millrace::m {

int codePageOf(const Value& encoding) {
    if (encoding.isNull()) {
        return text::utf8CodePage;
    }
    if (!std::in_range<std::uint16_t>(encoding.integer())) {
        throw expressionError("The value is not a valid TextEncoding.", encoding);
    }
    return int(encoding.integer());
}

QString contentAsText(const Value& content, const Value& encoding) {
    return content.is(Kind::Text)
               ? content.text()
               : QString::fromUtf8(QByteArrayView(text::readUtf8(content.binary(), codePageOf(encoding))));
}

void addFormatFunctions(Library& library) {
    addBinaryFunctions(library);
    addBinaryFormatFunctions(library);
    addContentTypeFunction(library);
    addHtmlFunctions(library);
    addJsonFunctions(library);
    addLinesFunctions(library);
    addUriFunctions(library);
    addXmlFunctions(library);
}

} // namespace millrace::m
