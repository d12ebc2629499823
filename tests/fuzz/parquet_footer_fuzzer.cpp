#include "runtime/connectors/parquet/arrow_schema.h"
#include "runtime/connectors/parquet/metadata.h"
#include "runtime/connectors/parquet/wide_decimal.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/runtime/support/memory_storage.h"

#include <QtEndian>

using namespace millrace;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const test::MemoryStorage storage;
    const QString path = test::MemoryStorage::root + "/a.parquet";
    const auto length = qToLittleEndian(quint32(size));
    storage.write(path, "PAR1" + bytesOf(data, size) +
                            QByteArray(reinterpret_cast<const char*>(&length), sizeof length) + "PAR1");
    try {
        parquet::arrowTypes(bytesOf(data, size).toBase64());
    } catch (const parquet::Damaged&) {
        // The same bytes may still be a footer.
    }
    try {
        const parquet::Metadata footer(path);
        for (const parquet::Metadata::Column& column : footer.columns()) {
            require(!column.leaves.empty(), "a column has values");
            for (const parquet::Leaf& leaf : column.leaves) {
                leaf.range();
                for (const auto& [least, greatest] : leaf.bounds.value_or(std::vector<parquet::Leaf::Bounds>())) {
                    parquet::decimalOf(least, 0);
                    parquet::decimalText(greatest, 2);
                }
            }
        }
        parquet::arrowTypes(footer.valueOf(parquet::arrowSchemaKey));
        parquet::declareTimestampsUtc(path);
        require(parquet::Metadata(path).rows() == footer.rows(), "a rewritten footer keeps its rows");
    } catch (const parquet::Damaged&) {
        return 0;
    }
    return 0;
}
