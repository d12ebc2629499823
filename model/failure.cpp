#include "model/failure.h"

#include <QStringList>

namespace millrace {
namespace {

std::string describe(const QString& message, const Location& location) {
    const QString where = location.toString();
    return (where.isEmpty() ? message : where + ": " + message).toStdString();
}

} // namespace

QString Location::toString() const {
    QStringList parts;
    if (line > 0) {
        parts << (file.isEmpty() ? QString("line %1, column %2").arg(line).arg(column)
                                 : file + QString(":%1:%2").arg(line).arg(column));
    } else if (!file.isEmpty()) {
        parts << file;
    }
    if (!query.isEmpty()) {
        parts << "query \"" + query + '"';
    }
    if (!step.isEmpty()) {
        parts << "step \"" + step + '"';
    }
    return parts.join(", ");
}

Failure::Failure(QString message, Location location)
    : std::runtime_error(describe(message, location)), message_(std::move(message)), location_(std::move(location)) {}

Failure Failure::withMissingAccess(MissingAccess missing) const {
    Failure failure = *this;
    failure.missingAccess_ = std::move(missing);
    return failure;
}

} // namespace millrace
