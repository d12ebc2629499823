#include "tests/bench/orders.h"

namespace millrace::bench {
namespace {

constexpr std::array limits{1, 2, 4, 16};

/// The JSON report of the run of median duration of three.
QJsonDocument refreshed(const QString& dataflow, int limit) {
    const QString workspace = QFileInfo(dataflow).path();
    std::vector<QJsonDocument> runs;
    for (int round = 0; round < 3; ++round) {
        QFile file(workspace + "/report.json");
        millrace({"refresh", dataflow, "--concurrency", QString::number(limit)});
        millrace({"report", workspace, "last", "--out", file.fileName()});
        file.open(QIODevice::ReadOnly);
        runs.push_back(QJsonDocument::fromJson(file.readAll()));
    }
    std::ranges::sort(runs, {}, [](const QJsonDocument& run) { return run["durationMs"].toDouble(); });
    return runs[1];
}

/// Estimates each limit from the run at each of the limits, and reports the worst miss.
void reportEstimates(const QString& what, const QString& dataflow, double mostPercent) {
    std::vector<QJsonDocument> runs;
    std::ranges::transform(limits, std::back_inserter(runs), [&](int limit) { return refreshed(dataflow, limit); });
    for (const QJsonDocument& real : runs) {
        const int limit = real["concurrencyLimit"].toInt();
        const double realMs = real["durationMs"].toDouble();
        double worst = 0;
        QStringList estimates;
        for (const QJsonDocument& replayed : runs) {
            const double estimateMs = replayed["estimates"][limit - 1]["durationMs"].toDouble();
            worst = std::max(worst, 100 * std::abs(estimateMs - realMs) / realMs);
            estimates << QString::number(qRound(estimateMs));
        }
        report(QString("What-if, %1, limit %2: worst error").arg(what).arg(limit), worst, mostPercent, "%",
               QString("real %1 ms; estimated %2").arg(qRound(realMs)).arg(estimates.join(", ")));
    }
}

/// Sixteen of them, of which the last four each read one of the first.
QString waitingQueries() {
    QString members;
    for (int i = 0; i < 16; ++i) {
        const QString rows = i < 12 ? QString("#table({\"n\"}, {{%1}})").arg(i) : QString("Q%1").arg(i - 12);
        members += QString("[Load] shared Q%1 = Function.InvokeAfter(() => %2, #duration(0, 0, 0, %3));\n")
                       .arg(QString::number(i), rows, QString::number(0.2 + (0.1 * (i * 7 % 5))));
    }
    return members;
}

QString rowWiseQueries(int count) {
    QString members;
    for (int i = 0; i < count; ++i) {
        members += QString("[Load] shared Sum%1 = #table({\"n\"}, {{List.Accumulate({1..%2}, 0, (sum, n) => sum + "
                           "Number.Mod(n, 7))}});\n")
                       .arg(i)
                       .arg(1'000'000 + (300'000 * (i % 4)));
    }
    return members;
}

QString foldedQueries(int count) {
    QString members;
    for (int i = 0; i < count; ++i) {
        members +=
            QString("[Load] shared Kept%1 = Table.SelectRows(Parquet.Document(File.Contents(\"orders.parquet\")), "
                    "each [quantity] > %1);\n")
                .arg(i);
    }
    return members;
}

/// Single runs differ by more than is being measured, so it takes many, in both orders.
void reportCost(const QString& what, const QString& dataflow) {
    constexpr int pairs = 21;
    std::vector<double> shares;
    double seconds = 0;
    for (int pair = 0; pair < pairs; ++pair) {
        std::array<double, 2> took{};
        for (const int side : {pair % 2, 1 - (pair % 2)}) {
            took.at(side) =
                millrace(QStringList{"refresh", dataflow} + (side == 0 ? QStringList("--no-history") : QStringList()))
                    .seconds;
        }
        shares.push_back(100 * (took[1] - took[0]) / took[0]);
        seconds += took[0] / pairs;
    }
    std::ranges::sort(shares);
    report("Recording, " + what + ": added time", shares[pairs / 2], 2, "%",
           QString("of %1 s; quartiles %2 and %3")
               .arg(seconds, 0, 'f', 2)
               .arg(shares[pairs / 4], 0, 'f', 1)
               .arg(shares[3 * pairs / 4], 0, 'f', 1));
}

} // namespace

void recording() {
    reportScenario("timeline", {});
    const Orders orders("orders.parquet", 2'000'000);
    reportEstimates("waiting", orders.dataflow(waitingQueries(), {"Q0", "Q1", "Q2", "Q3"}), 10);
    reportEstimates("row-wise", orders.dataflow(rowWiseQueries(16)), 25);
    reportEstimates("folded", orders.dataflow(foldedQueries(6)), 25);
    const QString mixed = orders.dataflow(rowWiseQueries(8) + foldedQueries(3));
    reportEstimates("both kinds", mixed, 25);
    reportCost("11 computing queries", mixed);

    QString many;
    for (int i = 0; i < 250; ++i) {
        many += QString("[Load] shared Q%1 = #table({\"n\"}, {{%1}});\n").arg(i);
    }
    reportCost("250 queries of one row", orders.dataflow(many));
}

} // namespace millrace::bench
