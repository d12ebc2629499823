#pragma once

#include "model/failure.h"

namespace millrace::spark {

/// The cluster cannot do this as M does, so it is for this machine to do. No `try` of M catches it.
class Refusal : public std::runtime_error {
public:
    explicit Refusal(const QString& reason, Location where = {})
        : std::runtime_error(reason.toStdString()), location(std::move(where)) {}

    QString reason() const { return QString::fromUtf8(what()); }

    Location location; ///< Of the step, if one is the cause.
};

} // namespace millrace::spark
