#include "runtime/connectors/json/index.h"
#include "runtime/connectors/json/parser.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/values/list.h"
#include "runtime/values/record.h"
#include "tests/fuzz/fuzzer.h"

using namespace millrace;

namespace {

/// An index may pass over any text, but what it says must be what the parser finds.
void checkIndex(const json::Index& index) {
    for (qsizetype start : index.starts) {
        const m::Value record = json::Parser().valueAt(index.text, start);
        require(record.is(m::Kind::Record), "an index points at objects");
        require(std::ranges::count(index.shapes, record.record().names()->list()) == 1,
                "it lists each object's fields");
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    m::Host host;
    const m::ContextScope scope(host);
    const QByteArray text = bytesOf(data, size);
    qsizetype end = 0;
    const auto ofArray = text.startsWith('[') ? json::Index::ofArray(text, end) : nullptr;
    for (const auto& index : {ofArray, json::Index::ofLines(text)}) {
        if (index) {
            checkIndex(*index);
        }
    }
    const bool isIndexedWhole = ofArray && json::afterSpace(text, end) == text.size();
    try {
        const m::Value value = json::Parser().document(text);
        require(!isIndexedWhole || value.list().count() == std::ssize(ofArray->starts), "an index has every item");
    } catch (const m::Error&) {
        require(!isIndexedWhole, "only sound text is indexed");
    }
    return 0;
}
