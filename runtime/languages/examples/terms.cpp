#include "runtime/languages/examples/terms.h"

#include "runtime/languages/m/standard.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/values/context/context.h"
#include "runtime/values/formats/plain_text.h"
#include "runtime/values/m_text.h"

namespace millrace::examples {

using m::Kind;
using m::Value;

std::vector<const Term*> Problem::columnsOf(Kind kind) const {
    std::vector<const Term*> found;
    for (const Term& column : columns) {
        if (column.kind == kind) {
            found.push_back(&column);
        }
    }
    return found;
}

bool Problem::isSolvedBy(const Term& term) const {
    for (qsizetype row = 0; row < examples(); ++row) {
        if (term.values[row].kind() != values[row].kind() || shown(term.values[row]) != shown(values[row])) {
            return false;
        }
    }
    return true;
}

Term termOf(QString m, double cost, std::vector<Value> values) {
    Kind kind = Kind::Null;
    for (const Value& value : values) {
        kind = value.isNull() || value.kind() == kind ? kind : kind == Kind::Null ? value.kind() : Kind::Any;
    }
    return {std::move(m), cost, std::move(values), kind};
}

Term called(const Term& term, const QString& function, double cost, const std::vector<Value>& more) {
    m::checkCancelled();
    const Value callee = m::standardLibrary()[function];
    std::vector<Value> arguments{Value()};
    QString m = function + '(' + term.m;
    for (const Value& argument : more) {
        arguments.push_back(argument);
        m += ", " + m::toMText(argument);
    }
    std::vector<Value> values(term.values.size());
    for (size_t row = 0; row < values.size(); ++row) {
        arguments[0] = term.values[row];
        try {
            values[row] = arguments[0].isNull() ? Value() : callee.function().invoke(arguments);
        } catch (const m::Error&) {
            break; // The rest stay null, which is quicker and counts against it just as well.
        }
    }
    return termOf(m + ')', term.cost + cost, std::move(values));
}

QString shown(const Value& value) {
    constexpr int digits = 15;
    if (value.is(Kind::Number) && std::isfinite(value.real()) && !value.number().toInteger()) {
        return m::toPlainText(Value(QString::number(value.real(), 'g', digits).toDouble()));
    }
    if (value.is(Kind::DateTime) || value.is(Kind::DateTimeZone)) {
        return m::toPlainText(value).replace('T', ' ');
    }
    return value.isNull() ? "null" : value.isScalar() ? m::toPlainText(value) : m::kindName(value.kind());
}

std::vector<Term> partsOf(const Term& column) {
    std::vector<Term> parts;
    const auto add = [&](const QString& functions, double cost) {
        for (const QString& function : functions.split(' ')) {
            parts.push_back(called(column, function, cost += 0.01));
        }
    };
    const bool hasZone = column.kind == Kind::DateTimeZone;
    if (column.kind == Kind::Date || column.kind == Kind::DateTime || hasZone) {
        add("Date.Year Date.Month Date.Day Date.QuarterOfYear", 2);
        add("Date.WeekOfYear Date.DayOfWeek Date.DayOfYear Date.DaysInMonth Date.WeekOfMonth", 4);
        const Term day = column.kind == Kind::Date ? column : parts.emplace_back(called(column, "DateTime.Date", 1));
        for (double cost = 3; const QString period : {"Month", "Quarter", "Year", "Week"}) {
            parts.push_back(called(day, "Date.StartOf" + period, cost += 0.2));
            parts.push_back(called(day, "Date.EndOf" + period, cost));
        }
    }
    if (column.kind == Kind::Time || column.kind == Kind::DateTime || hasZone) {
        add(column.kind == Kind::Time ? "Time.Hour Time.Minute Time.Second"
                                      : "Time.Hour Time.Minute Time.Second DateTime.Time",
            2);
    }
    if (column.kind == Kind::Duration) {
        add("Duration.TotalDays Duration.TotalHours Duration.TotalMinutes Duration.TotalSeconds Duration.Days "
            "Duration.Hours Duration.Minutes",
            2);
    }
    if (column.kind == Kind::Text) {
        add("Text.Length", 9);
    }
    return parts;
}

} // namespace millrace::examples
