#pragma once

#include "model/runs/advice/advice.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/test_workspace.h"

#include <QJsonDocument>

namespace millrace::test {

/// A dataflow that is slow for one known reason.
struct PlantedCause {
    QString name;
    QString kind;    ///< Of the advice that it should get first.
    QString subject; ///< The step, source or query that this should name. Empty for the run as a whole.
    QString members;
    std::optional<Fix> fix;           ///< The remedy, where Millrace has one.
    std::pair<QString, QString> edit; ///< Or else what a user would replace in the M, and by what.
    std::optional<Fix> setting;       ///< That it starts with.
};

/// The dataflows, with the files and the servers that they read.
class PlantedCauses {
public:
    PlantedCauses();

    std::vector<PlantedCause> all() const;

    /// Six queries that each filter a file of 11 MB, and then wait two seconds for a web server.
    PlantedCause sixWaitingQueries() const;

    /// Writes the dataflow and returns its folder.
    QString write(const PlantedCause& cause, bool remedied = false) const;

    /// The JSON report of the last refresh goes to this file.
    QString reportFile() const { return workspace_.path("report.json"); }
    QString workspace() const { return workspace_.path(); }

    /// Whether a report's first piece of advice with a gain is the right one. If not, says what it is.
    static QString wrongAdvice(const PlantedCause& cause, const QJsonDocument& report);
    static QJsonValue topAdvice(const QJsonDocument& report);

private:
    std::vector<PlantedCause> ofSources() const;
    QString request(const QString& path, const QString& id = "0") const;

    TestWorkspace workspace_;
    WebServer web_;
    PostgresServer postgres_;
    GivenCredential credential_;
};

} // namespace millrace::test
