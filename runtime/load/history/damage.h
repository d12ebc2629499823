#pragma once

#include "model/failure.h"

namespace millrace::history {

/// The file is not a run history, or not a whole one. One that is locked, or of a newer version, is not damaged.
class Damaged : public Failure {
public:
    Damaged(const QString& reason, const QString& path)
        : Failure("The run history is damaged: " + reason, {.file = path}), reason_(reason) {}

    const QString& reason() const { return reason_; }

private:
    QString reason_;
};

/// Renames the file at `path`, if it is still the one of that identity, and says so on standard error and in the
/// workspace's notice. Throws a Failure.
void setAside(const QString& path, const QString& identity, const Damaged& damage);

bool wasSetAside(const QString& path, const QString& identity);

/// What became of a damaged history, for the window to show until it is dismissed. Empty if there is nothing to tell.
QString damageNotice(const QString& workspace);
void dismissDamageNotice(const QString& workspace);

} // namespace millrace::history
