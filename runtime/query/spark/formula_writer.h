#pragma once

#include "runtime/query/plan/scalar.h"

#include <QJsonArray>
#include <QJsonObject>

namespace millrace::m {
class Closure;
}

namespace millrace::spark {

/// Writes formulas as JSON, from which FormulaReader makes them again on a worker. Of the dataflow's text, only the
/// M that they run goes along. Each function throws a Refusal.
class FormulaWriter {
public:
    QJsonObject write(const plan::Scalar& scalar);

    /// The functions written in M that those name, by their positions here.
    const QJsonArray& functions() const { return functions_; }

private:
    QJsonObject node(const plan::Scalar& scalar);
    QJsonObject routine(const plan::Scalar::Routine& routine);
    QJsonObject cell(const m::Lazy& lazy);
    QJsonObject value(const m::Value& value);
    QJsonObject table(const m::Table& table);
    QJsonObject function(const m::Value& value);
    QJsonObject closure(const m::Closure& closure);
    QJsonArray cells(std::span<const m::Lazy> lazies);

    QJsonArray functions_;
    std::map<const m::Closure*, qsizetype> closures_;
    qint64 values_ = 0;
    int depth_ = 0;
};

QJsonArray toJson(m::Proven type);
m::Proven provenOf(const QJsonValue& json);

} // namespace millrace::spark
