#include "runtime/engine/statement.h"
#include "tests/runtime/evaluation.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QTest>

namespace millrace::test {
namespace {

class ParquetTest : public QObject {
    Q_OBJECT

private slots:
    void aFooterWithBinaryForTextNamesItsCauses();
};

void ParquetTest::aFooterWithBinaryForTextNamesItsCauses() {
    const TestWorkspace workspace;
    engine::Statement(testHost(m::Folding::Auto).engine, {})
        .start("COPY (SELECT 1 AS n) TO " + engine::quoteText(workspace.path("a.parquet")));
    const auto read = [&](const QString& name) {
        return evaluate("Parquet.Document(File.Contents(\"" + name + "\"))[n]", m::Folding::Auto, workspace.path());
    };
    QCOMPARE(read("a.parquet"), "{1}");

    QFile file(workspace.path("a.parquet"));
    QVERIFY(file.open(QIODevice::ReadOnly));
    workspace.write("b.parquet", file.readAll().replace("DuckDB", QByteArray(6, '\xff')));
    QVERIFY2(read("b.parquet").contains("encrypted columns"), qPrintable(read("b.parquet")));
}

const bool registered = registerSuite<ParquetTest>();

} // namespace
} // namespace millrace::test

#include "parquet_test.moc"
