#include "tests/bench/orders.h"
#include "tests/support/examples/planted_causes.h"
#include "tests/support/suite.h"

#include <numeric>

namespace millrace::bench {
namespace {

constexpr std::array limits{1, 2, 4, 16};

/// For each limit, the JSON report of the fastest of three runs. The limits take turns, since a shared machine's speed
/// drifts.
std::array<QJsonDocument, limits.size()> refreshed(const QString& dataflow) {
    const QString workspace = QFileInfo(dataflow).path();
    std::array<QJsonDocument, limits.size()> fastest;
    for (size_t turn = 0; turn < 3 * limits.size(); ++turn) {
        const QString file = workspace + "/report.json";
        millrace({"refresh", dataflow, "--concurrency", QString::number(limits.at(turn % limits.size()))});
        millrace({"report", workspace, "last", "--out", file});
        const QJsonDocument run = QJsonDocument::fromJson(test::contentsOf(file));
        QJsonDocument& best = fastest.at(turn % limits.size());
        best = best.isNull() || run["durationMs"].toDouble() < best["durationMs"].toDouble() ? run : best;
    }
    return fastest;
}

/// Estimates each limit from the run at each of the limits, and reports the worst miss.
void reportEstimates(const QString& what, const QString& dataflow) {
    const auto runs = refreshed(dataflow);
    double worstAtOwn = 0;
    for (const QJsonDocument& real : runs) {
        const int limit = real["concurrencyLimit"].toInt();
        const double realMs = real["durationMs"].toDouble();
        double worst = 0;
        double own = 0;
        QStringList estimates;
        for (const QJsonDocument& replayed : runs) {
            const double estimateMs = replayed["estimates"][limit - 1]["durationMs"].toDouble();
            double& miss = &replayed == &real ? own : worst;
            miss = std::max(miss, 100 * std::abs(estimateMs - realMs) / realMs);
            estimates << QString::number(qRound(estimateMs));
        }
        worstAtOwn = std::max(worstAtOwn, own);
        report(QString("What-if, %1, limit %2: worst error").arg(what).arg(limit), worst, 20, "%",
               QString("real %1 ms; estimated %2").arg(qRound(realMs)).arg(estimates.join(", ")));
    }
    report("  at the limit that the run had", worstAtOwn, 5, "%");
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

/// Single runs differ by more than is being measured. Disturbances only add time, so it takes many runs, in both
/// orders, and compares the fastest third of each side.
void reportCost(const QString& what, const QString& dataflow) {
    constexpr int pairs = 21;
    constexpr int kept = pairs / 3;
    std::array<std::vector<double>, 2> seconds;
    for (int pair = 0; pair < pairs; ++pair) {
        for (const int side : {pair % 2, 1 - (pair % 2)}) {
            seconds.at(side).push_back(
                millrace(QStringList{"refresh", dataflow} + (side == 0 ? QStringList("--no-history") : QStringList()))
                    .seconds);
        }
    }
    const auto fastest = [](std::vector<double> all) {
        std::ranges::sort(all);
        return std::accumulate(all.begin(), all.begin() + kept, 0.0) / kept;
    };
    const double without = fastest(seconds[0]);
    report("Recording, " + what + ": added time", 100 * (fastest(seconds[1]) - without) / without, 3, "%",
           QString("of %1 s").arg(without, 0, 'f', 2));
}

} // namespace

void drawing() {
    reportScenario("timeline", {});
}

void estimating() {
    const Orders orders("orders.parquet", 2'000'000);
    reportEstimates("waiting", orders.dataflow(waitingQueries(), {"Q0", "Q1", "Q2", "Q3"}));
    reportEstimates("row-wise", orders.dataflow(rowWiseQueries(16)));
    reportEstimates("folded", orders.dataflow(foldedQueries(6)));
    reportEstimates("both kinds", orders.dataflow(rowWiseQueries(8) + foldedQueries(3)));
    const test::PlantedCauses planted;
    reportEstimates("a file and a request", planted.write(planted.sixWaitingQueries()));
}

void recording() {
    const Orders orders("orders.parquet", 2'000'000);
    reportCost("5 computing queries", orders.dataflow(rowWiseQueries(4) + foldedQueries(1)));
    reportCost(
        "a row-wise custom column",
        orders.dataflow(
            R"([Load] shared T = let Source = Table.FirstN(Parquet.Document(File.Contents("orders.parquet")), 400000),
        Added = Table.AddColumn(Source, "n", each List.Accumulate({1..3}, [quantity], (sum, n) => sum + n), type number) in Added;)"));

    QString many;
    for (int i = 0; i < 250; ++i) {
        many += QString("[Load] shared Q%1 = #table({\"n\"}, {{%1}});\n").arg(i);
    }
    reportCost("250 queries of one row", orders.dataflow(many));
}

} // namespace millrace::bench
