#include "tests/bench/measure.h"
#include "tests/support/examples/planted_causes.h"
#include "tests/support/suite.h"

#include <QJsonArray>

namespace millrace::bench {
namespace {

using test::PlantedCause;
using test::PlantedCauses;

double durationOf(const QJsonDocument& run) {
    return run["durationMs"].toDouble();
}

/// The JSON report of a refresh.
QJsonDocument refreshed(const PlantedCauses& planted, const PlantedCause& cause, bool remedied) {
    millrace({"refresh", planted.write(cause, remedied)});
    millrace({"report", planted.workspace(), "last", "--out", planted.reportFile()});
    return QJsonDocument::fromJson(test::contentsOf(planted.reportFile()));
}

/// By how many percent `spentMs` misses the time that an evaluation ran, at worst.
double unaccounted(const QJsonDocument& run) {
    double worst = 0;
    for (const QJsonValue evaluation : run["evaluations"].toArray()) {
        const double startMs = evaluation["startMs"].toDouble();
        double ranMs = evaluation["endMs"].toDouble() - startMs;
        for (const QJsonValue wait : evaluation["waits"].toArray()) {
            ranMs -= std::max(0.0, wait["endMs"].toDouble() - std::max(startMs, wait["startMs"].toDouble()));
        }
        double spentMs = 0;
        for (const QJsonValue part : evaluation["spentMs"].toObject()) {
            spentMs += part.toDouble();
        }
        worst = std::max(worst, 100 * std::abs(spentMs - ranMs) / ranMs);
    }
    return worst;
}

struct Outcome {
    double promisedMs = 0;
    double gainedMs = 0;
    double ofMs = 0;

    double missPercent() const { return 100 * (gainedMs - promisedMs) / promisedMs; }
};

} // namespace

void advising() {
    constexpr int rounds = 3;
    const PlantedCauses planted;
    int wrong = 0;
    double worstUnaccounted = 0;
    for (const PlantedCause& cause : planted.all()) {
        std::vector<Outcome> outcomes;
        for (int round = 0; round < rounds; ++round) {
            const QJsonDocument before = refreshed(planted, cause, false);
            const QJsonDocument after = refreshed(planted, cause, true);
            wrong += PlantedCauses::wrongAdvice(cause, before).isEmpty() ? 0 : 1;
            worstUnaccounted = std::max({worstUnaccounted, unaccounted(before), unaccounted(after)});
            outcomes.push_back({PlantedCauses::topAdvice(before)["gainMs"].toDouble(1),
                                durationOf(before) - durationOf(after), durationOf(before)});
        }
        std::ranges::sort(outcomes, {}, &Outcome::missPercent);
        const Outcome& median = outcomes[rounds / 2];
        report(cause.name, std::abs(median.missPercent()), 30, "%",
               QString("promised %1 ms, gained %2 of %3")
                   .arg(qRound(median.promisedMs))
                   .arg(qRound(median.gainedMs))
                   .arg(qRound(median.ofMs)));
    }
    report("Runs whose top advice was wrong", wrong, 0, "");
    report("The worst gap between spentMs and the time run", worstUnaccounted, 5, "%");

    std::vector<double> seconds(rounds);
    std::ranges::generate(seconds,
                          [&] { return millrace({"refresh", planted.write(planted.sixWaitingQueries())}).seconds; });
    std::ranges::sort(seconds);
    report("Six queries that filter a file and wait 2 s", seconds[rounds / 2], 2.6, "s");
}

} // namespace millrace::bench
