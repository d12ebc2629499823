#pragma once

#include "runtime/languages/infer/forms.h"

#include <QStringList>

#include <functional>

namespace millrace::infer {

/// A value, and where the user can find it.
struct Cell {
    m::Value value;
    qint64 row = 0; ///< From 1, among the rows below the header.
    QString file;   ///< Its name, within a folder.
};

/// The values of a column that its type must fit: a sample, and each later one that spoke against a proposal.
struct Evidence {
    QString column;
    std::vector<Cell> cells;
    std::optional<QString> chosenType;
    bool mayWiden = false; ///< The chosen type is only kept if it fits.
};

/// Texts to find, each with the one to put in its place.
using Substitutions = std::vector<std::pair<QString, QString>>;

QString substituted(QString text, const Substitutions& substitutions);

/// Looks for the first value of a column that does not fit a form, or that `otherCulture` reads as another value.
struct Probe {
    QString column;
    Form form = Form::Blank;
    const text::Culture* culture = nullptr;
    const text::Culture* otherCulture = nullptr;
    Substitutions substitutions;             ///< Made before the value is read.
    std::optional<std::pair<int, int>> days; ///< If set, a date must also lie between these.

    bool operator==(const Probe&) const = default;
};

struct ScanResult {
    std::vector<std::optional<Cell>> misfits; ///< One for each probe.
    qint64 rows = 0;
    qint64 blankRows = 0;
    QStringList blanks;               ///< The texts that blank rows are made of.
    std::optional<Cell> runawayField; ///< A quoted field that seems to hold whole rows, as after a stray quote.
    std::optional<Cell> error;        ///< The message of the first one.
    bool errorLeads = false;          ///< A row's first value is an error, which a filter of blank rows would raise.
};

/// Reads up to `limit` rows. All rows of delimited text are read on every core, and then `onBytes` is told how far.
ScanResult scan(const m::Table& table, const std::vector<Probe>& probes, bool findsNumbers, qint64 limit,
                const std::function<void(qint64)>& onBytes);

} // namespace millrace::infer
