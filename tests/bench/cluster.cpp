#include "tests/bench/orders.h"
#include "tests/support/servers/spark_cluster.h"

#include <QElapsedTimer>
#include <QRegularExpression>
#include <QThread>

/// Refreshes on Spark, beside Spark SQL that is written by hand and sent to the same cluster.
namespace millrace::bench {
namespace {

/// Each of a round's statements is a name and a SELECT. They run at once, and later rounds can read what they wrote.
using Round = QMap<QString, QString>;

class Racer {
public:
    Racer(const test::SparkCluster& spark, const test::TestWorkspace& workspace)
        : spark_(spark), workspace_(workspace) {
        // Spark would take the brackets in the workspace's name for a pattern.
        QFile::link(workspace.path(), plain_.filePath("in"));
    }

    Measurement ours(const QString& dataflow) const {
        return millrace({"refresh", dataflow, "--cluster", spark_.url(), "--require-cluster"});
    }

    /// `views` is Python, in which `at` is the workspace.
    Measurement byHand(const QString& views, const QList<Round>& rounds) const {
        QString code =
            "from concurrent.futures import "
            "ThreadPoolExecutor\nspark.conf.set('spark.sql.parquet.outputTimestampType', 'TIMESTAMP_MICROS')\n"
            "spark.conf.set('spark.sql.artifact.isolation.enabled', 'false')\n"
            "at, to = '%1/in/', '%1/out/'\n%2\n"
            "def write(name, sql):\n    rows = spark.sql(sql)\n    rows.write.mode('overwrite').parquet(to + name)\n"
            "    spark.read.schema(rows.schema).parquet(to + name).createOrReplaceTempView(name)\n";
        code = code.arg(plain_.path(), views);
        for (const Round& round : rounds) {
            code += R"(list(ThreadPoolExecutor().map(write, [")" + round.keys().join(R"(", ")") + R"("], [")" +
                    round.values().join(R"(", ")") + "\"]))\n";
        }
        QElapsedTimer timer;
        timer.start();
        spark_.python(code);
        return {.seconds = double(timer.nsecsElapsed()) / 1e9};
    }

    /// `table` is ours, which must have as many rows as the last statement gives.
    Measurement race(const QString& what, const QString& dataflow, const QString& table, const QString& views,
                     const QList<Round>& rounds) const {
        const auto [own, theirs] = compare([&] { return ours(dataflow); }, [&] { return byHand(views, rounds); });
        const QByteArray rows =
            duckdb("SELECT count(*) FROM '" + plain_.filePath("out/" + rounds.back().lastKey()) + "/*.parquet'").output;
        if (!millrace(
                 {"sql", workspace_.path("Lake.Lakehouse"), "-e", "SELECT count(*) FROM " + table, "--format", "csv"})
                 .output.endsWith('\n' + rows)) {
            throw std::runtime_error(what.toStdString() + ": the two sides wrote different rows");
        }
        report(what + ", against hand-written Spark SQL", own.seconds / theirs.seconds, 1.2, "x", against(own, theirs));
        return own;
    }

private:
    const test::SparkCluster& spark_;
    const test::TestWorkspace& workspace_;
    QTemporaryDir plain_;
};

void flights(const test::SparkCluster& spark) {
    const test::TestWorkspace workspace;
    millrace({"samples", workspace.path()});
    const QString dataflow = workspace.path("Flights.Dataflow");
    const QString views =
        "spark.read.parquet(at + 'data/flights-3m.parquet').createOrReplaceTempView('f')\n"
        "spark.read.csv(at + 'data/airports.csv', 'iata string, name string, city string, state string, country "
        "string, latitude double, longitude double', header=True).createOrReplaceTempView('a')";
    const QList<Round> rounds{
        {{"flights", "SELECT * FROM f"}, {"airports", "SELECT * FROM a"}},
        {{"delays", "SELECT state, month(date) AS month, count(*) AS flights, avg(delay) AS mean_delay FROM "
                    "flights LEFT JOIN airports ON origin = iata GROUP BY 1, 2"},
         {"late", "SELECT *, origin || '-' || destination AS route FROM flights WHERE delay > 15"}}};
    const Racer racer(spark, workspace);
    // At first Java spends half its time compiling, and each run is quicker than the last, whichever side it is of.
    for (int turn = 0; turn < 8; ++turn) {
        racer.ours(dataflow);
        racer.byHand(views, rounds);
    }
    racer.race("The Flights sample", dataflow, "late_flights", views, rounds);
}

QString derived(const QString& rows) {
    return R"([Load] shared T = Table.AddColumn(Table.SelectRows()" + rows +
           R"(, each [quantity] > 2), "total", each [price] * [quantity], type number);)";
}

const QString derivedSql = "SELECT *, price * quantity AS total FROM orders WHERE quantity > 2";

QString csvFiles() {
    return R"(Table.TransformColumnTypes(Table.Combine(List.Transform(Folder.Files("in")[Content],
        each Table.PromoteHeaders(Csv.Document(_)))), )" +
           Orders::mTypes() + ')';
}

void reportRate(const QString& what, const Orders& orders, const Measurement& run) {
    double bytes = 0;
    for (const QFileInfo& file : QDir(orders.path("in")).entryInfoList(QDir::Files)) {
        bytes += double(file.size());
    }
    report("  " + what + " a second for each core", bytes / 1e6 / run.seconds / QThread::idealThreadCount(), noBar,
           "MB", QString("%1 MB").arg(qRound(bytes / 1e6)));
}

void parquet(const test::SparkCluster& spark) {
    const QString members = derived(R"(Parquet.Document(File.Contents("in/orders.parquet")))");
    const Orders orders("in/orders.parquet", orderCount);
    const Measurement run =
        Racer(spark, orders)
            .race("Filtering 6 M orders of Parquet", orders.dataflow(members), "T",
                  "spark.read.parquet(at + 'in').createOrReplaceTempView('orders')", {{{"result", derivedSql}}});
    reportRate("Parquet", orders, run);

    const Orders few("in/orders.parquet", orderCount / 100);
    const double least = Racer(spark, few).ours(few.dataflow(members)).peakMegabytes;
    report("  the client's memory, against a hundredth of the rows", run.peakMegabytes / least, 1.2, "x",
           QString("%1 MB against %2 MB").arg(qRound(run.peakMegabytes)).arg(qRound(least)));
}

void csv(const test::SparkCluster& spark) {
    const Orders orders("in/%1.csv", orderCount / 2, 4);
    const QString schema = Orders::sqlTypes().remove(QRegularExpression("[{}':]")).replace("VARCHAR", "STRING");
    const Measurement run = Racer(spark, orders)
                                .race("Filtering 3 M orders of CSV", orders.dataflow(derived(csvFiles())), "T",
                                      "spark.read.csv(at + 'in', '" + schema +
                                          "', header=True, escape='\"', timestampFormat='yyyy-MM-dd "
                                          "HH:mm:ss').createOrReplaceTempView('orders')",
                                      {{{"result", derivedSql}}});
    reportRate("CSV", orders, run);
}

void smallFiles(const test::SparkCluster& spark) {
    constexpr int many = 202;
    const Orders two("in/%1.csv", 20'000, 2);
    const Orders more("in/%1.csv", 20'000, many);
    const auto [slow, quick] = compare([&] { return Racer(spark, more).ours(more.dataflow(derived(csvFiles()))); },
                                       [&] { return Racer(spark, two).ours(two.dataflow(derived(csvFiles()))); });
    report("Each further CSV file costs", 1000 * (slow.seconds - quick.seconds) / (many - 2), noBar, "ms",
           "202 files and 2: " + against(slow, quick));
}

} // namespace

void cluster() {
    const test::SparkCluster spark;
    for (const auto& [name, measure] : {std::pair<const char*, void (*)(const test::SparkCluster&)>("flights", flights),
                                        {"parquet", parquet},
                                        {"csv", csv},
                                        {"files", smallFiles}}) {
        if (isWanted(name)) {
            measure(spark);
        }
    }
}

} // namespace millrace::bench
