#include "runtime/languages/infer/folder_columns.h"

#include "runtime/languages/infer/wording.h"
#include "runtime/values/error.h"

namespace millrace::infer {
namespace {

QStringList without(QStringList names, const QStringList& others) {
    names.removeIf([&](const QString& name) { return others.contains(name); });
    return names;
}

} // namespace

void FolderColumns::add(const QString& file, const QStringList& names, bool hasRows) {
    constexpr int mostReported = 5;
    // A failed export leaves a blank line, or a line that says so.
    if (!hasRows && names.size() <= 1) {
        if (proposal_.import.takesFirstSheet && proposal_.import.extension && !first_.contains(names.value(0))) {
            throw m::dataFormatError("The first sheet of " + file +
                                     " has no rows. Put the sheet that has them first, or read a sheet by its name.");
        }
        return;
    }
    if (firstFile_.isEmpty()) {
        firstFile_ = file;
        first_ = inAll_ = inAny_ = names;
        return;
    }
    const QStringList lacking = without(first_, names);
    const QStringList added = without(names, inAny_);
    inAll_ = without(inAll_, lacking);
    inAny_ << added;
    const sources::Import& import = proposal_.import;
    const bool numbered = import.mayHaveHeader() && import.headerRow == 0;
    if (numbered ? (names.size() == 1) != (first_.size() == 1) : added == names) {
        throw m::dataFormatError(
            file + " has the columns " + listed(names) + ", where " + firstFile_ + " has " + listed(first_) +
            ". Its delimiter or its header may be another. Mend it, or move it out of the folder.");
    } else if (hasRows && (!lacking.isEmpty() || !added.isEmpty()) && ++unlikeFiles_ <= mostReported) {
        QStringList differences = {lacking.isEmpty() ? "" : "lacks " + listed(lacking),
                                   added.isEmpty() ? "" : "adds " + listed(added)};
        differences.removeAll("");
        proposal_.findings.push_back({Finding::Severity::Doubt, Finding::Setting::None,
                                      "Unlike " + firstFile_ + ", " + file + " " + differences.join(" and ") +
                                          ". A column that a file lacks is null in its rows."});
    }
}

QStringList FolderColumns::expected() const {
    return proposal_.import.hasOptionalColumns() ? inAny_ : inAll_;
}

} // namespace millrace::infer
