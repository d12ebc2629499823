#include "runtime/connectors/delta/cleanup.h"
#include "runtime/connectors/delta/commit.h"
#include "runtime/connectors/parquet/metadata.h"
#include "runtime/connectors/parquet/writer.h"
#include "runtime/query/engine/chunk.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/memory_storage.h"
#include "tests/support/suite.h"

#include <QFileInfo>
#include <QTest>

namespace millrace::test {
namespace {

/// What is written against platform::Storage works on one that is no file system.
class StorageTest : public QObject {
    Q_OBJECT

    const QString root_ = MemoryStorage::root;

private slots:
    void cleanup() { QVERIFY(!QFileInfo::exists(root_)); }
    void aFolderOfFilesIsListedAndRead();
    void aParquetFileIsWrittenAndItsFooterRead();
    void aDeltaTableIsCommittedAndCleanedUp();
};

void StorageTest::aFolderOfFilesIsListedAndRead() {
    const MemoryStorage storage;
    storage.write(root_ + "/in/old/a.csv", "1,2\n");
    storage.write(root_ + "/in/b.csv", "3,4\n5,6\n");
    QCOMPARE(evaluate("let files = Folder.Files(\"" + root_ +
                          "/in\") in {files[Name], files{0}[Attributes][Size], "
                          "Table.Combine(List.Transform(files[Content], Csv.Document))[Column2]}",
                      m::Folding::Always),
             R"({{"b.csv", "a.csv"}, 8, {"4", "6", "2"}})");
    QVERIFY(evaluate("Folder.Files(\"" + root_ + "/none\")", m::Folding::Auto).contains("Could not find folder"));
}

void StorageTest::aParquetFileIsWrittenAndItsFooterRead() {
    const MemoryStorage storage;
    engine::Chunk chunk({m::PhysicalType::Integer});
    engine::Vector numbers = chunk.reset().front();
    numbers.set(0, qint64(7));
    numbers.set(1, qint64(-2));
    parquet::Writer writer(root_ + "/a.parquet", {{"n", parquet::Column::Type::Integer}});
    writer.append(std::array<const engine::Vector*, 1>{&numbers}, 2);
    writer.finish();

    const parquet::Metadata footer(root_ + "/a.parquet");
    QCOMPARE(footer.rows(), 2);
    QVERIFY(footer.columns().at(0).leaves.at(0).range() == std::pair(-2.0L, 7.0L));
    QCOMPARE(platform::sizeOf(root_ + "/a.parquet"), writer.bytes());
}

void StorageTest::aDeltaTableIsCommittedAndCleanedUp() {
    const MemoryStorage storage;
    const QString table = root_ + "/T";
    const auto replaceBy = [&](const delta::Snapshot& base, const QString& file) {
        storage.write(table + '/' + file, "rows");
        return delta::tryCommit(base, {.fields = {{"n", "long"}}, .files = {{file, 4}}}, table + "/draft");
    };
    const delta::Snapshot none = delta::Snapshot::read(table);
    QVERIFY(replaceBy(none, "first.parquet"));
    QVERIFY(!replaceBy(none, "late.parquet"));
    QVERIFY(replaceBy(delta::Snapshot::read(table), "second.parquet"));

    delta::Snapshot newest = delta::Snapshot::read(table);
    QCOMPARE(newest.version, 1);
    QCOMPARE(newest.order, QStringList("second.parquet"));
    newest.tombstones["first.parquet"]["deletionTimestamp"] = 1;
    delta::removeOldFiles(newest);
    QCOMPARE(storage.fileNames(table), QStringList({"late.parquet", "second.parquet"}));
}

const bool registered = registerSuite<StorageTest>();

} // namespace
} // namespace millrace::test

#include "storage_test.moc"
