#include "runtime/connectors/parquet/thrift_reader.h"
#include "runtime/query/engine/statement.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QTest>
#include <QtEndian>

namespace millrace::test {
namespace {

class ParquetTest : public QObject {
    Q_OBJECT

private slots:
    void aFooterThatCannotServeIsRefusedWithItsCause();
    void timesAndIntervalsAreReadOrRefused();
};

void write(const TestWorkspace& workspace, const QString& select) {
    engine::Statement(testHost(m::Folding::Auto).engine, {})
        .start("COPY (" + select + ") TO " + engine::quoteText(workspace.path("a.parquet")));
}

QString read(const TestWorkspace& workspace, const QString& name = "a.parquet") {
    return evaluate("Parquet.Document(File.Contents(\"" + name + "\"))[n]", m::Folding::Auto, workspace.path());
}

void ParquetTest::aFooterThatCannotServeIsRefusedWithItsCause() {
    const TestWorkspace workspace;
    write(workspace, "SELECT 1 AS n");
    QCOMPARE(read(workspace), "{1}");
    const QByteArray whole = contentsOf(workspace.path("a.parquet"));
    const auto size = qFromLittleEndian<quint32>(whole.last(8).constData());
    const QByteArray pages = whole.chopped(8 + size);
    const parquet::StructView footer({whole.constData() + pages.size(), size});
    const auto with = [&](const parquet::Struct& other) {
        const auto otherSize = qToLittleEndian(quint32(other.bytes().size()));
        return pages + QByteArray::fromStdString(other.bytes()) +
               QByteArray(reinterpret_cast<const char*>(&otherSize), 4) + "PAR1";
    };
    const std::vector<std::pair<QByteArray, QString>> cases = {
        {whole.chopped(1), "It is of another format, or its end is missing."},
        {whole.chopped(1) + 'E', "It has encrypted columns"},
        {with(footer.without({}).nested(8, parquet::Struct().nested(1, {}))), "It has encrypted columns"},
        {with(footer.without({4}).structs(4, {footer.structs(4).at(0).without({3}).i64(3, 0)})),
         "Its footer is damaged."},
    };
    for (const auto& [bytes, cause] : cases) {
        workspace.write("b.parquet", bytes);
        QVERIFY2(read(workspace, "b.parquet").contains("b.parquet' as Parquet. " + cause),
                 qPrintable(read(workspace, "b.parquet")));
    }
}

void ParquetTest::timesAndIntervalsAreReadOrRefused() {
    const std::vector<std::pair<QString, QString>> cases = {
        {"'01:02:03.5+00'::TIMETZ", "{#time(1, 2, 3.5)}"},
        {"INTERVAL 26 HOURS", "{#duration(1, 2, 0, 0)}"},
        {"INTERVAL '1 month 2 days'", "The interval 1 month 2 days counts months"},
        {"'infinity'::TIMESTAMP", "outside the years 1 to 9999"},
        {"'-infinity'::TIMESTAMP_NS", "outside the years 1 to 9999"},
        {"['infinity', '2024-01-02']::TIMESTAMP[]", "years 1 to 9999.\"], #datetime(2024, 1, 2, 0, 0, 0)}}"},
        {"'infinity'::DATE", "outside the range of the type Date"},
    };
    for (const auto& [value, expected] : cases) {
        const TestWorkspace workspace;
        write(workspace, "SELECT " + value + " AS n");
        QVERIFY2(read(workspace).contains(expected), qPrintable(value + read(workspace)));
    }
}

const bool registered = registerSuite<ParquetTest>();

} // namespace
} // namespace millrace::test

#include "parquet_test.moc"
