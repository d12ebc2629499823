#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QDir>
#include <QRegularExpression>
#include <QTest>

namespace millrace::test {
namespace {

Finished run(const QString& program, const QStringList& arguments) {
    QProcess process;
    process.start(program, arguments);
    return finish(process);
}

class InstallTest : public QObject {
    Q_OBJECT

private slots:
    void anInstallationNeedsNothingOfTheBuild() {
        const TestWorkspace place;
        const QString build = QCoreApplication::applicationDirPath();
        QCOMPARE(run("cmake", {"--install", build, "--prefix", place.path("first")}).status, 0);
        QVERIFY(QDir().rename(place.path("first"), place.path("moved")));
        QVERIFY(QFile::link(place.path("moved/bin/millrace"), place.path("link")));
        QVERIFY(run("ldd", {place.path("moved/bin/millrace")}).output.contains(place.path("moved/bin")));

        place.write("moved/share/millrace/samples/mark.txt", "of this installation");
        QCOMPARE(run(place.path("link"), {"samples", place.path("demo")}).errors, "");
        QVERIFY(QFile::exists(place.path("demo/mark.txt")));
        QCOMPARE(run(place.path("link"), {"refresh", place.path("demo/Flights.Dataflow")}).status, 0);

        for (const QString file : {"applications/millrace.desktop", "icons/hicolor/scalable/apps/millrace.svg",
                                   "man/man1/millrace.1", "doc/millrace/LICENSE", "doc/millrace/licences/Lucide.txt"}) {
            QVERIFY2(QFile::exists(place.path("moved/share/" + file)), qPrintable(file));
        }
    }

    void theTarballRunsInAnEmptyRoot() {
        const QTemporaryDir root;
        if (run("unshare", {"--map-root-user", "true"}).status != 0 && geteuid() != 0) {
            QSKIP("This user may not change the root folder.");
        }
        QCOMPARE(run(sourcePath("installer/packaging/bundle.sh"),
                     {QCoreApplication::applicationDirPath(), root.filePath("opt/m")})
                     .errors,
                 "");
        QDir(root.path()).mkdir("tmp");
        const auto inRoot = [&](const QStringList& arguments) {
            const QStringList asRoot = geteuid() == 0 ? QStringList() : QStringList("--map-root-user");
            return run("env", QStringList{"-i", "HOME=/tmp", "unshare", "--root", root.path()} + asRoot +
                                  QStringList("/opt/m/bin/millrace") + arguments);
        };
        QCOMPARE(inRoot({"samples", "/tmp/dé"}).errors, "");
        const Finished refreshed = inRoot({"refresh", "/tmp/dé/Flights.Dataflow"});
        QVERIFY2(refreshed.status == 0, qPrintable(refreshed.errors));
        QCOMPARE(inRoot({"sql", "/tmp/dé/Lake.Lakehouse", "-e", "SELECT sum(flights) AS n FROM DelayByState",
                         "--format", "csv"})
                     .output.simplified(),
                 "n 3000000");

        // It is drawn as the window is, with Qt's plug-ins and the fonts.
        QCOMPARE(inRoot({"report", "/tmp/dé", "last", "--out", "/tmp/run.pdf"}).status, 0);
        QVERIFY(contentsOf(root.filePath("tmp/run.pdf")).contains("Inter"));
        QVERIFY(contentsOf(root.filePath("opt/m/share/doc/millrace/licences/debian/VERSIONS"))
                    .contains("libqt6core6 from the source qt6-base"));
    }

    void theManualsHaveEveryCommand() {
        const QString manPage = contentsOf(sourcePath("installer/packaging/millrace.1"));
        const QString manual = contentsOf(sourcePath("docs/command-line.md"));
        const QString listed = runMillrace({"--help"}).output.section("Subcommands:", 1);
        QVERIFY(listed.contains("refresh"));
        for (const QRegularExpressionMatch& match : QRegularExpression("\n  (\\w+)").globalMatch(listed)) {
            const QString command = match.captured(1);
            QVERIFY2(manPage.contains(QRegularExpression("\n\\.BI? " + command + "\\b")), qPrintable(command));
            QVERIFY2(manual.contains("| `millrace " + command), qPrintable(command));
        }
    }

    void withoutADisplayItSaysSo() {
        const Finished finished = run("env", {"-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "QT_QPA_PLATFORM",
                                              QCoreApplication::applicationDirPath() + "/millrace"});
        QCOMPARE(finished.status, 1);
        QVERIFY(finished.errors.contains("no display"));
    }
};

const bool registered = registerSuite<InstallTest>();

} // namespace
} // namespace millrace::test

#include "install_test.moc"
#include <unistd.h>
