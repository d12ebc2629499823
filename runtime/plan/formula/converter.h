#pragma once

#include "runtime/m/conversion.h"
#include "runtime/m/values/function.h"
#include "runtime/plan/storage.h"

namespace millrace::plan {

/// The function of a Changed type step. Folding recognises it, to convert inside the CSV reader or not at all.
class Converter final : public m::Function {
public:
    Converter(m::Target to, const text::Culture& in) : target(to), culture(in) {}

    const m::Signature& signature() const override;
    bool isPure() const override { return true; }
    Proven result() const;

    const m::Target target;
    const text::Culture& culture;

private:
    m::Value call(m::Arguments arguments) const override { return m::convert(arguments[0], target, culture); }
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
