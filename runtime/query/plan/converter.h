#pragma once

#include "runtime/query/plan/table_types.h"
#include "runtime/values/conversion/conversion.h"
#include "runtime/values/function.h"

#include <atomic>

namespace millrace::plan {

/// The function of a Changed type step. Folding recognises it, to convert inside the CSV reader or not at all.
class Converter final : public m::Function {
public:
    Converter(m::Target to, const text::Culture& in, QString column = {}, bool lossless = false)
        : target(to), culture(in), isLossless(lossless), column_(std::move(column)) {}

    const m::Signature& signature() const override;
    bool isPure() const override { return true; }
    Proven result() const;
    const QString& column() const { return column_; }

    /// Until then, a value that would be rounded must come through `call`.
    bool hasWarnedOfRounding() const { return hasWarned_; }

    const m::Target target;
    const text::Culture& culture;
    const bool isLossless; ///< A value that it would change is an error.

private:
    m::Value call(m::Arguments arguments) const override;
    m::Error refusal(const m::Value& value) const;
    bool wasRounded(const m::Value& value) const;

    QString column_;
    mutable std::atomic<bool> hasWarned_ = false;
};

} // namespace millrace::plan
