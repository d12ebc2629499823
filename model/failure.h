#pragma once

#include <QString>

#include <stdexcept>

namespace millrace {

/// Where something went wrong, in the user's terms. Any part may be unknown.
struct Location {
    QString file;
    QString query;
    QString step;
    int line = 0;   ///< From 1.
    int column = 0; ///< From 1, in UTF-16 units.

    /// Such as `Sales.Dataflow/mashup.pq:3:12, query "Orders", step "Source"`.
    QString toString() const;

    bool operator==(const Location&) const = default;
};

/// What the user would have to give for a data source to be reached.
struct MissingAccess {
    enum class Kind : std::uint8_t { Nothing, Connection, NativeQueries, Credential };

    Kind kind = Kind::Nothing;
    QString source;
};

/// Something that the user can mend. `what()` is the message with its location.
class Failure : public std::runtime_error {
public:
    explicit Failure(QString message, Location location = {});

    const QString& message() const { return message_; }
    const Location& location() const { return location_; }
    QString toString() const { return QString::fromUtf8(what()); }

    const MissingAccess& missingAccess() const { return missingAccess_; }
    Failure withMissingAccess(MissingAccess missing) const;

private:
    QString message_;
    Location location_;
    MissingAccess missingAccess_;
};

/// Thrown to unwind work that was asked to stop. An outcome of its own, not a failure.
class Cancelled : public std::runtime_error {
public:
    Cancelled() : std::runtime_error("Cancelled.") {}
};

} // namespace millrace
