#pragma once

#include <QMap>
#include <QStringList>

#include <optional>
#include <stop_token>
#include <vector>

/// Column from examples: finds the formulas that give the results which a user has typed.
namespace millrace::examples {

struct Request {
    QStringList columns;
    std::vector<QStringList> rows; ///< The M of each cell. Empty for one that is no single value.
    QMap<int, QString> results;    ///< By row, as the grid would show them.
    QString culture = "en-US";
};

struct Candidate {
    QString formula;                             ///< What follows `each`.
    QString type;                                ///< As a preview spells it.
    std::vector<std::optional<QString>> results; ///< For each row, as the grid would show it. Empty for an error.
};

/// The likeliest first, and then the few that are nearly as likely and give another result for some row. Each has been
/// evaluated, and gives all the results that were typed. Blocks, and throws Cancelled soon after a stop is requested.
std::vector<Candidate> findFormulas(const Request& request, const std::stop_token& stop = {});

} // namespace millrace::examples
