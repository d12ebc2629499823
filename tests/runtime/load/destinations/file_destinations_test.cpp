#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/support/test_workbook.h"

#include <QDir>
#include <QTest>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class FileDestinationsTest : public QObject {
    Q_OBJECT

private slots:
    void otherSheetsAreNeverDeleted();
    void itsOwnWorkbookIsReplaced();
    void aShortWriteLeavesTheOldFile();
    void aWorkbookKeepsAwkwardValues();
    void aLinkAndThePermissionsStay();
    void errorRowsReplaceOnlyErrorRows();
};

namespace {

const QString one = R"(#table({"a"}, {{1}}))";

class Saving : public TestWorkspace {
public:
    QString dataflowFor(const QString& m, const QString& file) const {
        return dataflow(
            R"([DataDestinations = {[Definition = [Kind = "Reference", QueryName = "To", IsNewTarget = true],
            Settings = [Kind = "Automatic", TypeSettings = [Kind = "File"]]]}] shared T = )" +
            m + R"(; shared To = File.Contents(")" + file + R"(");)");
    }

    /// Gives the errors.
    QString save(const QString& m, const QString& file) const {
        return errorsOf(refresh(dataflowFor(m, file), {}, {}));
    }

    QByteArray bytesOf(const QString& name) const {
        QFile file(path(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    /// In `m`, Sheet is the first of the workbook.
    QString read(const QString& file, const QString& m = "Sheet[a]") const {
        return evaluate(R"(let Sheet = Excel.Workbook(File.Contents(")" + file + R"("), true){0}[Data] in )" + m,
                        m::Folding::Auto, path());
    }
};

} // namespace

void FileDestinationsTest::otherSheetsAreNeverDeleted() {
    const Saving workspace;
    const auto refusal = [&] {
        const QByteArray before = workspace.bytesOf("out.xlsx");
        const QString errors = workspace.save(one, "out.xlsx");
        return workspace.bytesOf("out.xlsx") == before ? errors : QString();
    };
    const QString cells = sheetData({{"mine"}});
    TestWorkbook{{{"out", cells}, {"Notes", cells}, {"Rates", cells, "state='hidden'"}}}.write(
        workspace.path("out.xlsx"));
    QVERIFY(refusal().contains("out.xlsx' would delete its sheets 'Notes', 'Rates'"));
    TestWorkbook{{{"Budget", cells}}}.write(workspace.path("out.xlsx"));
    QVERIFY(refusal().contains("would delete its sheet 'Budget'"));
    workspace.write("out.xlsx", "\xD0\xCF\x11\xE0 and so on");
    QVERIFY(refusal().contains("It may have a password"));
}

void FileDestinationsTest::itsOwnWorkbookIsReplaced() {
    const Saving workspace;
    TestWorkbook{{{"out", sheetData({{"saved again by Excel"}})}}}.write(workspace.path("out.xlsx"));
    QCOMPARE(workspace.save(one, "out.xlsx"), "");
    QCOMPARE(workspace.save(one, "out.xlsx"), "");
    QCOMPARE(workspace.read("out.xlsx"), "{1}");
    QVERIFY(QFile::rename(workspace.path("out.xlsx"), workspace.path("renamed.xlsx")));
    QVERIFY(workspace.save(one, "renamed.xlsx").contains("would delete its sheet 'out'"));
}

void FileDestinationsTest::aShortWriteLeavesTheOldFile() {
    const Saving workspace;
    const QString many = R"(Table.FromColumns({List.Transform({1..40000}, each Text.From(Number.Sqrt(_)))}, {"a"}))";
    for (const QString file : {"out.xlsx", "out.csv", "out.parquet"}) {
        QCOMPARE(workspace.save(one, file), "");
        const QByteArray before = workspace.bytesOf(file);
        QProcess shell;
        shell.start("bash", {"-c", R"(ulimit -f 300; exec "$0" refresh --no-history "$1")",
                             QCoreApplication::applicationDirPath() + "/millrace", workspace.dataflowFor(many, file)});
        const Finished done = finish(shell);
        QVERIFY2(done.status == 1 && (done.output + done.errors).contains("File too large"),
                 qPrintable(done.output + done.errors));
        QCOMPARE(workspace.bytesOf(file), before);
        QCOMPARE(QDir(workspace.path()).entryList({".*"}, QDir::Files | QDir::Hidden), QStringList());
    }
}

void FileDestinationsTest::aWorkbookKeepsAwkwardValues() {
    const Saving workspace;
    const QString kept = R"m({"_x0041_x0042_", "#(FFFE)#(0000)#(0001)", "😀", "<r>a</r>", 1e307, null, null})m";
    QCOMPARE(workspace.save("Table.FromColumns({" + kept + R"(}, {"a"}))", "out.xlsx"), "");
    QCOMPARE(workspace.read("out.xlsx", "Sheet[a] = " + kept), "true");
    QCOMPARE(workspace.save(R"(#table({"a"}, {{Date.EndOfMonth(#datetime(2024, 1, 5, 0, 0, 0))}}))", "out.xlsx"), "");
    QCOMPARE(workspace.read("out.xlsx"), R"({"2024-01-31T23:59:59.9999999"})");
}

void FileDestinationsTest::aLinkAndThePermissionsStay() {
    const Saving workspace;
    workspace.write("real/a.csv", "old\n");
    QVERIFY(QFile::setPermissions(workspace.path("real/a.csv"), QFile::ReadOwner | QFile::WriteOwner));
    QVERIFY(QFile::link(workspace.path("real/a.csv"), workspace.path("out.csv")));
    QCOMPARE(workspace.save(one, "out.csv"), "");
    QCOMPARE(workspace.bytesOf("real/a.csv"), "a\n1\n");
    QVERIFY(!QFile::permissions(workspace.path("out.csv")).testAnyFlags(QFile::ReadGroup | QFile::ReadOther));
}

void FileDestinationsTest::errorRowsReplaceOnlyErrorRows() {
    const Saving workspace;
    const auto save = [&](const QString& m, const QString& file) {
        const QString folder = workspace.dataflowFor(m, file);
        configure(workspace, "'queries': {'T': {'errorRows': 'setAside'}}");
        return errorsOf(refresh(folder, {}, {}));
    };
    const QString faulty = R"(#table(type table [a = number], {{1}, {error "no"}}))";
    for (const QString extension : {".csv", ".parquet"}) {
        workspace.write("out_errors" + extension, "mine\n");
        QCOMPARE(save(one, "out" + extension), "");
        QVERIFY(save(faulty, "out" + extension).contains("which holds something else"));
        QCOMPARE(workspace.bytesOf("out_errors" + extension), "mine\n");
        QVERIFY(QFile::remove(workspace.path("out_errors" + extension)));
        QCOMPARE(save(faulty, "out" + extension), "");
        QCOMPARE(save(faulty, "out" + extension), "");
    }
}

const bool fileDestinationsRegistered = registerSuite<FileDestinationsTest>();

} // namespace millrace::test

#include "file_destinations_test.moc"
