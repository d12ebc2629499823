#include "runtime/load/partitions/keys.h"

#include "runtime/load/partitions/formulas.h"
#include "runtime/load/partitions/source_partition.h"
#include "runtime/query/tables/rows.h"

#include <QJsonDocument>

namespace millrace::partitions {
namespace {

using namespace plan;
using By = Partitioning::By;
using Op = syntax::BinaryOperator;

ScalarPtr choice(const ScalarPtr& condition, const ScalarPtr& whenTrue, const ScalarPtr& whenFalse) {
    return makeScalar(Scalar::If{}, {condition, whenTrue, whenFalse});
}

/// A moment with a zone goes by its date in UTC, since that is what a table stores of it.
ScalarPtr dateOf(const ScalarPtr& value, Proven proven) {
    if (proven == PhysicalType::Date || proven == PhysicalType::DateTime) {
        return builtin("Date.From", {value});
    }
    m::Signature signature = m::Signature::of({"value"});
    signature.result = {m::Kind::Date, true};
    const auto day = [](m::Arguments given) -> m::Value {
        const m::Value& cell = given[0];
        if (cell.is(m::Kind::DateTime) || cell.is(m::Kind::DateTimeZone)) {
            return m::DateTime::checked(cell.ticks()).date();
        }
        return cell.is(m::Kind::Date) ? cell : m::Value();
    };
    return call(m::makePureFunction(signature, day), {value});
}

/// The same numbers as `periodNumber` gives.
ScalarPtr periodFormula(Period period, const ScalarPtr& date) {
    if (period <= Period::Week) {
        const ScalarPtr days =
            builtin("Duration.Days", {operation(Op::Subtract, date, constant(m::Value(m::Date{0})))});
        return period == Period::Day ? days : builtin("Number.RoundDown", {operation(Op::Divide, days, number(7))});
    }
    const ScalarPtr year = builtin("Date.Year", {date});
    if (period == Period::Year) {
        return year;
    }
    const bool months = period == Period::Month;
    const ScalarPtr within = builtin(months ? "Date.Month" : "Date.QuarterOfYear", {date});
    return operation(Op::Add, operation(Op::Multiply, year, number(months ? 12 : 4)),
                     operation(Op::Subtract, within, number(1)));
}

/// The first and the last range are open, so that they take what has come to lie outside the span.
class Bucket final : public m::Function {
public:
    const m::Signature& signature() const override {
        static const m::Signature all = m::Signature::of({"value", "low", "extent", "count", "other"});
        return all;
    }
    bool isPure() const override { return true; }
    m::FunctionTraits traits() const override { return {m::ResultType::Double, m::SqlForm::Bucket}; }

private:
    m::Value call(m::Arguments given) const override {
        const double count = given[3].real();
        const double range = given[0].is(m::Kind::Number)
                                 ? std::floor((given[0].real() - given[1].real()) * count / given[2].real())
                                 : NAN;
        return std::isnan(range) ? given[4] : std::clamp(range, 0.0, count - 1) + 0;
    }
};

ScalarPtr firstMatch(const std::vector<ScalarPtr>& filters) {
    ScalarPtr key = number(remainderKey);
    for (size_t i = filters.size(); i-- > 0;) {
        const ScalarPtr matches = otherwise(operation(Op::Equal, filters[i], constant(true)), constant(false));
        key = choice(matches, number(double(i)), key);
    }
    return key;
}

} // namespace

Keys::Keys(Partitioning partitioning, Span span) : partitioning_(std::move(partitioning)), span_(span) {}

ScalarPtr Keys::formula(const std::vector<ScalarPtr>& inputs, const Schema& schema) const {
    if (partitioning_.by == By::Custom) {
        return firstMatch(inputs);
    }
    if (partitioning_.by == By::Range) {
        const ScalarPtr range =
            call(m::make<Bucket>(), {inputs[0], number(span_.low), number(width() > 0 ? width() : 1),
                                     number(fixedCount()), number(remainderKey)});
        return otherwise(range, number(remainderKey));
    }
    const ScalarPtr key = periodFormula(partitioning_.period, dateOf(inputs[0], Formula(inputs[0], schema).proven()));
    const ScalarPtr real = operation(Op::Add, key, number(0)); // All alternatives must have one physical type.
    return otherwise(operation(Op::Coalesce, real, number(remainderKey)), number(remainderKey));
}

int Keys::fixedCount() const {
    if (partitioning_.by == By::Range) {
        return span_.whole || width() == 0 ? int(std::clamp<double>(width(), 1, partitioning_.count))
                                           : partitioning_.count;
    }
    return int(partitioning_.filters.size());
}

double Keys::startOf(int range) const {
    const double offset = width() * range / fixedCount();
    return span_.low + (span_.whole ? std::ceil(offset) : offset);
}

QString Keys::label(int key) const {
    if (key == remainderKey) {
        return remainderLabel;
    }
    if (partitioning_.by != By::Range) {
        return partitioning_.by == By::Custom ? partitioning_.filters[key].name
                                              : periodLabel(partitioning_.period, key);
    }
    // Two digits finer than the ranges, so that no two of them look alike.
    const int decimals =
        span_.whole || width() == 0 ? 0 : std::max(0, 1 - int(std::floor(std::log10(width() / fixedCount()))));
    const QString from = QString::number(startOf(key), 'f', decimals);
    const QString to = QString::number(startOf(key + 1) - (span_.whole ? 1 : 0), 'f', decimals);
    const bool alike = std::max(std::abs(span_.low), std::abs(span_.high)) > 1e13 * width() / fixedCount();
    return (from == to ? from : from + " to " + to) +
           (alike && fixedCount() > 1 ? QString(" (%1)").arg(key + 1) : QString());
}

std::optional<Bounds> Keys::bounds(int key) const {
    if (partitioning_.by == By::Period) {
        const auto start = [this](int period) {
            return double(periodNumber(Period::Day, firstDay(partitioning_.period, period)));
        };
        return key == remainderKey ? Bounds{.onlyNull = true} : Bounds{start(key), start(key + 1)};
    }
    if (partitioning_.by == By::Custom || key == remainderKey) {
        return std::nullopt;
    }
    // Wider than any rounding.
    const double slack =
        (width() / fixedCount() / 1000) + (1e-12 * std::max(std::abs(span_.low), std::abs(span_.high)));
    return Bounds{key == 0 ? std::nullopt : std::optional(startOf(key) - slack),
                  key == fixedCount() - 1 ? std::nullopt : std::optional(startOf(key + 1) + slack)};
}

QString Keys::scheme() const {
    QJsonObject json = partitioning_.toJson();
    if (partitioning_.by == By::Range) {
        json["span"] = QJsonArray{span_.low, span_.high, span_.whole};
    }
    return QString::fromUtf8(QJsonDocument(json).toJson(QJsonDocument::Compact));
}

std::optional<Span> Keys::spanIn(const QString& scheme, const Partitioning& partitioning) {
    QJsonObject json = QJsonDocument::fromJson(scheme.toUtf8()).object();
    const QJsonValue span = json.take("span");
    return span.isArray() && json == partitioning.toJson()
               ? std::optional(Span{span[0].toDouble(), span[1].toDouble(), span[2].toBool()})
               : std::nullopt;
}

Span spanOf(const m::Table& table, const ScalarPtr& value) {
    constexpr double huge = 1e300;
    const Proven proven = Formula(value, table.schema()).proven();
    const ScalarPtr real = operation(Op::Add, value, number(0));
    const ScalarPtr isFinite =
        operation(Op::Equal, operation(Op::Less, builtin("Number.Abs", {real}), number(huge)), constant(true));
    const ScalarPtr finite =
        proven.isNumber() && proven != PhysicalType::Double ? value : choice(isFinite, real, constant({}));
    const TableRef values = project(table, {output("Value", otherwise(finite, constant({})))});
    const std::vector<Row> ends =
        readRows(*group(*values, {},
                        {aggregate("List.Min", "Value"), aggregate("List.Max", "Value"),
                         aggregate("List.NonNullCount", "Value"), aggregate("List.Count", "Value")}));
    if (ends.empty()) {
        return {.whole = true};
    }
    const auto figure = [&](int position) {
        return ends[0][position].get().isNull() ? 0 : ends[0][position].get().real();
    };
    return {figure(0), figure(1), proven == PhysicalType::Integer || figure(2) == 0, qint64(figure(2)),
            qint64(figure(3) - figure(2))};
}

} // namespace millrace::partitions
