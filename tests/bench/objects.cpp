#include "tests/bench/loaded_orders.h"
#include "tests/support/servers/faulty_proxy.h"
#include "tests/support/servers/object_server.h"
#include "tests/support/suite.h"

#include <QElapsedTimer>

/// A lakehouse on MinIO.
namespace millrace::bench {
namespace {

using namespace std::chrono_literals;

void load(const test::Minio& minio) {
    const LoadedOrders orders("orders.csv", orderCount);
    const QString dataflow = orders.dataflow(
        R"([Load] shared T = Table.TransformColumnTypes(Table.PromoteHeaders(Csv.Document(File.Contents("orders.csv"))), )" +
        Orders::mTypes() + ");");
    int round = 0;
    qint64 bytes = 0;
    const auto toMinio = [&] {
        test::placeStore(orders, "s3://lake/" + QString::number(++round), minio.url());
        return millrace({"refresh", dataflow});
    };
    const auto hereAndUploaded = [&] {
        QDir(orders.path("Lake.Lakehouse")).removeRecursively();
        QDir().mkdir(orders.path("Lake.Lakehouse"));
        Measurement both = millrace({"refresh", dataflow});
        std::vector<QByteArray> files;
        for (const QFileInfo& file : QDir(orders.path("Lake.Lakehouse/Tables/T")).entryInfoList({"*.parquet"})) {
            files.push_back(test::contentsOf(file.filePath()));
        }
        bytes = 0;
        QElapsedTimer timer;
        timer.start();
        std::atomic<size_t> stored = 0;
        std::vector<std::jthread> uploads;
        for (const QByteArray& content : files) {
            uploads.emplace_back([&, key = QString("plain/%1-%2").arg(round).arg(bytes += content.size())] {
                stored += minio.ask("PUT", key, content).status == 200 ? 1 : 0;
            });
        }
        uploads.clear();
        both.seconds += double(timer.nsecsElapsed()) / 1e9;
        return stored == files.size() ? both : throw std::runtime_error("MinIO refused an upload");
    };
    const auto [ours, theirs] = compare(toMinio, hereAndUploaded);
    report("Loading to MinIO, against a local load and a plain upload", ours.seconds / theirs.seconds, 1.3, "x",
           against(ours, theirs) + QString(", %1 MB").arg(bytes / 1'000'000));
    report("  peak memory", ours.peakMegabytes, 500, "MB");

    test::FaultyProxy proxy(minio.port());
    test::placeStore(orders, "s3://lake/1", proxy.url());
    millrace({"sql", orders.path("Lake.Lakehouse"), "-e", "SELECT sum(price) FROM T"});
    report("The sum of one of 13 columns fetches, of the table's bytes",
           100.0 * double(proxy.bytesAnswered) / double(bytes), 20, "%", QString("%1 requests").arg(proxy.requests));
}

void lookUp(const test::Minio& minio) {
    constexpr int files = 60;
    constexpr int rounds = 11;
    const Orders orders("in/%1.parquet", orderCount, files);
    test::placeStore(orders, "s3://lake/lookups", minio.url());
    orders.write("Test.Dataflow/millrace.json", R"({"fastCopyThresholdMb": 0})");
    millrace(
        {"refresh",
         orders.dataflow(
             R"([Load] shared T = Table.Combine(List.Transform(Folder.Files("in")[Content], Parquet.Document));)")});

    const test::FaultyProxy proxy(minio.port(), 30ms);
    const QString database = orders.path("Db.KQLDatabase");
    QDir().mkdir(database);
    const auto kql = [&](const QString& script) {
        return millrace({"kql", database, "-e", script, "--format", "csv"}).output;
    };
    const QString definition = " kind=delta ('s3:" + proxy.url() + "/lake/lookups/Tables/T')\n\n";
    kql(".create external table Plain" + definition + ".create external table Fast" + definition +
        R"(.alter external table Fast policy query_acceleration '{"IsEnabled": true, "Hot": "36500.00:00:00"}')");
    millrace({"accelerate", database});

    const auto race = [&](const QString& what, const std::function<QString(int)>& test, double least) {
        const auto timed = [&](const QString& table) {
            QString script;
            for (int round = 1; round <= rounds; ++round) {
                script += table + " | where " + test(round) + " | project id, customer, product, price\n\n";
            }
            const QByteArray rows = kql(script);
            const QString median =
                QString(".show queries | top %1 by StartedOn | summarize percentile(Duration / 1ms, 55)").arg(rounds);
            return std::pair(kql(median).split('\n').last().toDouble(), rows);
        };
        const auto [fast, fastRows] = timed("Fast");
        const auto [plain, plainRows] = timed("Plain");
        if (fastRows != plainRows || !fastRows.contains(",P")) {
            throw std::runtime_error(what.toStdString() + ": the answers differ");
        }
        reportAtLeast(what + ", accelerated against not, at 30 ms a request", plain / fast, least, "x",
                      QString("%1 ms against %2 ms").arg(fast, 0, 'f', 1).arg(plain, 0, 'f', 0));
    };
    race("Lookup by key", [](int round) { return "id == " + QString::number(round * 512'345); }, 50);
    race("Lookup by a scattered key", [](int round) { return "customer == " + QString::number(round * 7'919); }, 50);
}

} // namespace

void objects() {
    const test::Minio minio;
    if (isWanted("load")) {
        load(minio);
    }
    if (isWanted("lookup")) {
        lookUp(minio);
    }
}

} // namespace millrace::bench
