#include "runtime/connectors/json/tabular.h"
#include "runtime/languages/m/formats/formats.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/values/binary.h"
#include "runtime/values/formats/json_text.h"
#include "runtime/values/text/code_pages.h"

namespace millrace::m {
namespace {

Value document(Arguments given) {
    return json::readDocument(given[0], given[1]);
}

Value fromValue(Arguments given) {
    const int codePage = codePageOf(given[1]);
    const QByteArray json = toJson(given[0]);
    return makeBinary(codePage == text::utf8CodePage ? json : text::encode(QString::fromUtf8(json), codePage));
}

} // namespace

void addJsonFunctions(Library& library) {
    library.add("Json.Document(jsonText as any, optional encoding as nullable number) as any",
                "Reads JSON from text or a binary: objects become records, and arrays lists.", document);
    library.add("Json.FromValue(value as any, optional encoding as nullable number) as binary",
                "Writes a value as JSON; a table becomes an array of objects.", fromValue);
}

} // namespace millrace::m
