#include "runtime/load/preview/profile.h"

#include "runtime/languages/m/standard.h"
#include "runtime/load/preview/display.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/operators/comparison.h"

#include <QLocale>

#include <cmath>

namespace millrace {
namespace {

using m::Kind;
using m::Value;
using Counted = std::pair<Value, qint64>;

constexpr std::size_t commonestKept = 50;
constexpr std::size_t mostInMemory = 3'000'000;

/// Drops the last digits, which are noise and depend on the order of summing.
Value rounded(double number, int digits = 12) {
    return std::isfinite(number) ? QString::number(number, 'g', digits).toDouble() : number;
}

/// Builds a profile from each different value and its count, in constant memory.
class Tally {
public:
    void addErrors(qint64 count) {
        profile_.rows += count;
        profile_.errors += count;
    }

    void addStructured() { ++profile_.rows; }

    void add(const Value& value, qint64 count) {
        profile_.rows += count;
        ++profile_.distinct;
        profile_.unique += count == 1 ? 1 : 0;
        keepIfCommon(value, count);
        if (value.isNull()) {
            nulls_ = count;
        } else if (value.is(Kind::Text) && value.text().isEmpty()) {
            emptyTexts_ = count;
        } else if (value.is(Kind::Number) && std::isnan(value.real())) {
            notNumbers_ = count;
        } else {
            measure(value, count);
        }
    }

    ColumnProfile finish() {
        profile_.empty = nulls_ + emptyTexts_;
        for (const auto& [value, count] : commonest_) {
            profile_.commonest.push_back({cellOf(value), count});
        }
        if (least_.kind() == greatest_.kind() && !least_.isNull()) { // Kinds sort apart, so all are of this one.
            state("Minimum", least_);
            state("Maximum", greatest_);
            stateByKind(least_.kind());
        }
        return std::move(profile_);
    }

private:
    void keepIfCommon(const Value& value, qint64 count) {
        if (commonest_.size() == commonestKept) {
            if (count <= commonest_.back().second) {
                return;
            }
            commonest_.pop_back();
        }
        commonest_.emplace(std::ranges::upper_bound(commonest_, count, std::greater(), &Counted::second), value, count);
    }

    void measure(const Value& value, qint64 count) {
        if (least_.isNull() || m::order(value, least_) < 0) {
            least_ = value;
        }
        if (m::order(value, greatest_) > 0) {
            greatest_ = value;
        }
        if (value.is(Kind::Text)) {
            shortest_ = std::min(shortest_, value.text().size());
            longest_ = std::max(longest_, value.text().size());
        } else if (value.is(Kind::Number)) {
            // Welford's method, since a sum of squares loses the spread of large numbers that lie close together.
            const long double number = value.real();
            const long double deviation = number - mean_;
            numbers_ += count;
            sum_ += number * count;
            mean_ += deviation * count / numbers_;
            squares_ += deviation * (number - mean_) * count;
            zeros_ += number == 0 ? count : 0;
        }
    }

    void stateByKind(Kind kind) {
        if (kind == Kind::Text) {
            stateCount("Shortest", shortest_);
            stateCount("Longest", longest_);
            stateCount("Null", nulls_);
            stateCount("Empty text", emptyTexts_);
        } else if (kind == Kind::Number) {
            state("Sum", rounded(double(sum_), 15));
            state("Average", rounded(double(sum_ / numbers_)));
            state("Std. deviation", numbers_ > 1 ? rounded(std::sqrt(double(squares_ / (numbers_ - 1)))) : Value());
            stateCount("Zeros", zeros_);
            stateCount("NaN", notNumbers_);
        }
    }

    void state(const QString& name, const Value& value) { profile_.statistics.push_back({name, cellOf(value)}); }

    /// Its digits are grouped like those of the other counts, and unlike those of the data.
    void stateCount(const QString& name, qint64 count) {
        state(name, count);
        profile_.statistics.back().value.text = QLocale(QLocale::English).toString(count);
    }

    ColumnProfile profile_;
    std::vector<Counted> commonest_;
    Value least_;
    Value greatest_;
    qint64 nulls_ = 0;
    qint64 emptyTexts_ = 0;
    qint64 notNumbers_ = 0;
    qint64 zeros_ = 0;
    qint64 numbers_ = 0;
    long double sum_ = 0;
    long double mean_ = 0;
    long double squares_ = 0;
    qsizetype shortest_ = std::numeric_limits<qsizetype>::max();
    qsizetype longest_ = 0;
};

/// Rows of a value, whether it is an error instead, and a count.
m::TableRef countedValues(const m::Table& table, int column) {
    using plan::Scalar;
    const Value any = m::primitiveType(Kind::Any);
    const plan::ScalarPtr cell = plan::cell(column, table.column(column).proven);
    const plan::ScalarPtr readable = plan::makeScalar(Scalar::Sequence{}, {cell, plan::constant(false)});
    const m::TableRef keys =
        plan::project(table, {{"value", any, plan::makeScalar(Scalar::Try{}, {cell, plan::constant(Value())})},
                              {"failed", any, plan::makeScalar(Scalar::Try{}, {readable, plan::constant(true)})}});
    return plan::group(*keys, {0, 1}, {{"count", any, plan::each(m::standardLibrary()["Table.RowCount"])}});
}

} // namespace

ColumnProfile profileOf(const m::ItemCursor& next) {
    Tally tally;
    m::KeyMap<qint64> counts;
    std::vector<const m::KeyMap<qint64>::value_type*> inOrder;
    m::Key key(1);
    for (m::Lazy item; next(item);) {
        m::checkCancelled();
        if (item.error()) {
            tally.addErrors(1);
        } else if (!item.get().isScalar()) {
            tally.addStructured();
        } else {
            key[0] = item.get();
            if (auto& entry = *counts.try_emplace(key).first; entry.second++ == 0) {
                inOrder.push_back(&entry);
            }
        }
        if (inOrder.size() > mostInMemory) {
            throw Failure("It has too many different values to count. Give the column a type, or keep fewer rows.");
        }
    }
    for (const auto* entry : inOrder) {
        tally.add(entry->first[0], entry->second);
    }
    return tally.finish();
}

ColumnProfile profileOf(const m::Table& table, int column) {
    const m::PhysicalType physicalType = table.column(column).proven.physical;
    if (physicalType == m::PhysicalType::Opaque ||
        physicalType == m::PhysicalType::Binary) { // Grouping would read nested tables.
        return profileOf(table.columnValues(column).list().open());
    }
    Tally tally;
    m::Row row;
    for (const m::RowCursor next = countedValues(table, column)->open(); next(row);) {
        m::checkCancelled();
        if (row[1].get().logical()) {
            tally.addErrors(row[2].get().integer());
        } else {
            tally.add(row[0].get(), row[2].get().integer());
        }
    }
    return tally.finish();
}

} // namespace millrace
