#include "runtime/connectors/delta/cleanup.h"
#include "runtime/connectors/delta/commit.h"
#include "runtime/connectors/delta/deletion_vector.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/runtime/support/memory_storage.h"

using namespace millrace;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const test::MemoryStorage storage;
    const QString folder = test::MemoryStorage::root + "/T";
    qint64 version = 0;
    // A form feed starts the next entry.
    for (const QByteArray& entry : bytesOf(data, size).split('\f')) {
        storage.write(delta::pathInLog(folder, version++, ".json"), entry);
    }
    try {
        const delta::Snapshot table = delta::Snapshot::read(folder);
        require(table.version == version - 1, "every entry is read");
        require(table.order.size() == table.files.size(), "each file is listed once");
        table.filesAreAlike();
        table.dataFiles();
        delta::tombstonesToKeep(table);
        for (const QJsonObject& file : table.files) {
            delta::DeletionVector(table, file).contains(0);
        }
        table.checkWritable(true);
        require(delta::tryCommit(table, {.fields = table.fields, .files = {{"new.parquet"}}}, {}),
                "the next version is free");
    } catch (const Failure&) {
        return 0;
    }
    require(delta::Snapshot::read(folder).order == QStringList("new.parquet"), "a replace leaves only its own files");
    return 0;
}
