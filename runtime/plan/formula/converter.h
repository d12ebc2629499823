#pragma once

#include "runtime/m/conversion.h"
#include "runtime/m/values/function.h"
#include "runtime/plan/storage.h"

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

/// A function of Millrace's own, from one value to a double, that also has a form in the engine's SQL.
class Spelt final : public m::Function {
public:
    /// `sql` has `{0}` for the value, and serves where that is of the storage `operand`. It must never fail.
    Spelt(Proven operand, QString sql, std::function<double(const m::Value&)> body)
        : operand_(operand), sql_(std::move(sql)), body_(std::move(body)) {}

    const m::Signature& signature() const override;
    bool isPure() const override { return true; }
    std::optional<QString> sqlFor(Proven operand) const {
        return operand == operand_ ? std::optional(sql_) : std::nullopt;
    }

private:
    m::Value call(m::Arguments arguments) const override { return body_(arguments[0]); }

    Proven operand_;
    QString sql_;
    std::function<double(const m::Value&)> body_;
};

} // namespace millrace::plan
