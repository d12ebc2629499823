#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QDate>
#include <QElapsedTimer>
#include <QFile>
#include <QJsonArray>
#include <QRandomGenerator>
#include <QTest>
#include <thread>

namespace millrace::test {

class PartitionsTest : public QObject {
    Q_OBJECT

private slots:
    void anyHistoryEndsInTheUnpartitionedTable_data();
    void anyHistoryEndsInTheUnpartitionedTable();
};

namespace {

/// The last is incremental refresh, over a window of 100 days.
const QStringList schemes{
    R"({"by": "file"})", R"({"by": "month", "column": "day"})", R"({"by": "range", "column": "id", "count": 4})",
    R"({"by": "custom", "list": [{"name": "Few", "filter": "each [n] < 30"}, {"name": "Early", "filter": "each [id] < 20"}]})",
    ""};

/// A folder of orders that is loaded twice: into T in partitions, and into Whole without.
class History {
public:
    History(int scheme, quint32 seed) : random_(seed), scheme_(scheme) {
        for (int file = 0; file < 4; ++file) {
            addFile();
        }
        changeRate();
        define();
    }

    void step() {
        switch (random_.bounded(12)) {
        case 0:
            return addFile();
        case 1:
            return removeFile();
        case 2:
            return changeRate();
        case 3:
            ++offset_;
            return define();
        case 4:
            return detour();
        case 5:
        case 6:
            return refreshOne();
        case 7:
        case 8:
            return kill();
        default:
            return editFile();
        }
    }

    /// Empty if it succeeded.
    QString refresh(const QString& query = "T") {
        QElapsedTimer clock;
        clock.start();
        const Finished done = runMillrace({"refresh", folder_, "--query", query, "--json"});
        if (query == "T") {
            microseconds_ = int(clock.nsecsElapsed() / 1000);
            names_.clear();
            for (const QJsonValue each : done.json()["evaluations"].toArray()) {
                names_ << each["partition"].toString();
            }
        }
        return done.status == 0 ? QString() : done.errors;
    }

    /// Without the periods that an incremental refresh leaves as they are.
    Finished rowsOf(const QString& table) const {
        const QString from = schemes[scheme_].isEmpty() ? today_.addDays(-100).toString(Qt::ISODate) : "0001-01-01";
        return runMillrace({"sql", workspace_.path("Lake.Lakehouse"), "-e",
                            QString("SELECT * FROM %1 WHERE day IS NULL OR day >= '%2' ORDER BY ALL").arg(table, from),
                            "--format", "csv"});
    }

private:
    QString newRow() {
        const QString day = random_.bounded(8) == 0 ? "" : today_.addDays(-random_.bounded(200)).toString(Qt::ISODate);
        ++changes_;
        return QString("%1,%2,%3,%1\n").arg(changes_).arg(day).arg(random_.bounded(100));
    }

    QString anyFile() { return files_.keys().at(random_.bounded(int(files_.size()))); }
    void save(const QString& file) { workspace_.write(file, ("id,day,n,changed\n" + files_[file].join("")).toUtf8()); }

    void addFile() {
        const QString file = QString("in/%1.csv").arg(random_.bounded(1000));
        for (int rows = 1 + random_.bounded(6); rows > 0; --rows) {
            files_[file] << newRow();
        }
        save(file);
    }

    void removeFile() {
        if (const QString file = anyFile(); files_.size() > 1) {
            files_.remove(file);
            QFile::remove(workspace_.path(file));
        }
    }

    void editFile() {
        const QString file = anyFile();
        QStringList& rows = files_[file];
        if (!rows.isEmpty() && random_.bounded(3) > 0) {
            rows.removeAt(random_.bounded(int(rows.size())));
        }
        if (random_.bounded(3) > 0) {
            rows << newRow();
        }
        save(file);
    }

    void changeRate() { workspace_.write("rate.txt", QByteArray::number(random_.bounded(10, 99))); }

    void define() {
        const QString m = QString(R"(let
            Files = List.Transform(Folder.Files("in")[Content], each Table.PromoteHeaders(Csv.Document(_))),
            Typed = Table.TransformColumnTypes(Table.Combine(Files),
                {{"id", Int64.Type}, {"day", type date}, {"n", Int64.Type}, {"changed", Int64.Type}}),
            Rate = Number.From(Text.FromBinary(File.Contents("rate.txt")))
        in Table.AddColumn(Typed, "worth", each %1 + %2, type number);)")
                              .arg(offset_ % 2 == 0 ? "[n] * Rate" : "List.Sum(List.Transform({[n]}, each _ * Rate))")
                              .arg(offset_);
        const QString& json = schemes[scheme_];
        const QString attribute = R"([BindToDefaultDestination = true, IncrementalRefreshSettings = [
            FilterColumnName = "day", WindowSize = 100, WindowUnit = "Day", BucketUnit = "Month", BookmarkColumnName = "changed"]])";
        folder_ = workspace_.dataflow((json.isEmpty() ? attribute : "[Load]") + " shared T = " + m +
                                      "[Load] shared Whole = " + m);
        const QString settings = json.isEmpty() ? QString() : R"("T": {"partitions": )" + json + '}';
        workspace_.write("Test.Dataflow/millrace.json",
                         (R"({"formatVersion": 1, "queries": {)" + settings + "}}").toUtf8());
    }

    /// One refresh with other partitions.
    void detour() {
        const int usual = std::exchange(scheme_, random_.bounded(int(schemes.size())));
        define();
        refresh();
        scheme_ = usual;
        define();
    }

    void refreshOne() { runMillrace({"refresh", folder_, "--partition", names_.value(random_.bounded(3), "Few")}); }

    void kill() {
        QProcess process;
        startMillrace(process, {"refresh", folder_, "--query", "T"});
        std::this_thread::sleep_for(std::chrono::microseconds(random_.bounded(microseconds_ / 2, microseconds_)));
        process.kill();
        process.waitForFinished();
    }

    const TestWorkspace workspace_;
    const QDate today_ = QDate::currentDate();
    QRandomGenerator random_;
    int scheme_;
    int offset_ = 0;
    int changes_ = 0;
    int microseconds_ = 2;
    QMap<QString, QStringList> files_;
    QString folder_;
    QStringList names_;
};

const bool registered = registerSuite<PartitionsTest>();

} // namespace

void PartitionsTest::anyHistoryEndsInTheUnpartitionedTable_data() {
    QTest::addColumn<int>("scheme");
    for (int scheme = 0; const char* name : {"file", "month", "range", "filters", "incremental"}) {
        QTest::newRow(name) << scheme++;
    }
}

void PartitionsTest::anyHistoryEndsInTheUnpartitionedTable() {
    QFETCH(int, scheme);
    History history(scheme, 7 + scheme + qEnvironmentVariableIntValue("MILLRACE_SEED"));
    QCOMPARE(history.refresh(), "");
    for (int round = 0; round < 10; ++round) {
        for (int step = 0; step < 4; ++step) {
            history.step();
        }
        QCOMPARE(history.refresh(), "");
        QCOMPARE(history.refresh("Whole"), "");
        const Finished expected = history.rowsOf("Whole");
        QVERIFY2(expected.output.startsWith("id,day"), qPrintable(expected.errors));
        QCOMPARE(history.rowsOf("T").output, expected.output);
    }
}

} // namespace millrace::test

#include "partitions_test.moc"
