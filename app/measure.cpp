#include "runtime/load/refresh/measure.h"

#include "app/output.h"
#include "model/dataflow/dataflow.h"
#include "runtime/platform/terminal.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace millrace::app {

int runMeasure(const QString& dataflow, const std::vector<int>& limits, bool json) {
    const Dataflow loaded = Dataflow::load(dataflow);
    const auto printLimit = [](int limit) { printError(QString("Measuring at limit %1…").arg(limit)); };
    QJsonArray records;
    std::vector<QStringList> rows = {{"\tLimit", "\tDuration", "\tCPU time"}};
    for (const auto& [limit, durationMs, cpuMs] :
         measure(loaded, limits.empty() ? limitsToMeasure(loaded) : limits, printLimit, platform::stopOnInterrupt())) {
        records << QJsonObject{{"limit", limit}, {"durationMs", durationMs}, {"cpuMs", cpuMs}};
        rows.push_back({"\t" + QString::number(limit), "\t" + durationText(durationMs), "\t" + durationText(cpuMs)});
    }
    printLine(json ? QString::fromUtf8(QJsonDocument(records).toJson(QJsonDocument::Compact))
                   : alignedLines(rows).join('\n'));
    return exitDone;
}

} // namespace millrace::app
