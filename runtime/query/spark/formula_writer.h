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
    QJsonObject cell(const m::Lazy& lazy);
    QJsonArray cells(std::span<const m::Lazy> lazies);

    /// A cell with the content of a file, which the worker reads itself.
    static QJsonObject file(const QString& address);

    /// The functions written in M that those name, by their positions here.
    const QJsonArray& functions() const { return functions_; }

private:
    QJsonObject node(const plan::Scalar& scalar);
    QJsonObject routine(const plan::Scalar::Routine& routine);
    QJsonObject expression(const m::PortableExpression& expression);
    QJsonObject value(const m::Value& value);
    QJsonObject table(const m::Table& table);
    QJsonObject function(const m::Value& value);
    QJsonObject closure(const m::Closure& closure);

    QJsonArray functions_;
    std::map<const m::Closure*, qsizetype> closures_;
    qint64 values_ = 0;
    int depth_ = 0;
};

/// Such a Routine goes by an index in this machine's memory, so it cannot be written.
bool isSearch(const plan::Scalar::Routine& routine);

QJsonArray toJson(m::Proven type);
QJsonArray toJson(const m::Site& site);
m::Proven provenOf(const QJsonValue& json);

} // namespace millrace::spark
