#include "runtime/connectors/postgres/dialect.h"

namespace millrace::database::postgres {
namespace {

using m::SqlForm;
using remote::Term;
using remote::Type;
using Form = Type::Form;
using Sql = std::optional<QString>;

class PostgresDialect final : public remote::Dialect {
public:
    explicit PostgresDialect(bool storesUtf8)
        : Dialect({.nan = true, .distinctOn = true, .fullJoins = true}), storesUtf8_(storesUtf8) {}

    Sql literal(const m::Value& value, Type type) const override {
        const bool isFinerThanMicroseconds = type.form >= Form::Time && value.ticks() % 10 != 0;
        const QString text = value.is(m::Kind::Text) ? value.text() : QString::fromLatin1(remote::toSqlText(value));
        const bool isAscii = std::ranges::all_of(text, [](QChar each) { return each.unicode() < 0x80; });
        if (isFinerThanMicroseconds || (!isAscii && !storesUtf8_)) {
            return std::nullopt;
        }
        return '\'' + QString(text).replace('\'', "''") + "'::" + typeName(type);
    }

    QString nullOf(Type type) const override { return "NULL::" + typeName(type); }
    QString asDouble(const QString& sql) const override { return sql + "::float8"; }

    /// For a value of a composite type, IS NULL asks about its fields.
    QString isNull(const Term& term) const override {
        return term.sql + (term.comparable ? "" : "::text") + " IS NULL";
    }

    QString hasMinusSign(const QString& zero) const override { return zero + "::text = '-0'"; }

    Sql call(SqlForm form, const Term& operand) const override {
        static const QHash<SqlForm, QString> forms = {{SqlForm::DateOf, "%1::date"},
                                                      {SqlForm::Year, "date_part('year', %1)::int8"},
                                                      {SqlForm::Quarter, "date_part('quarter', %1)::int8"},
                                                      {SqlForm::Month, "date_part('month', %1)::int8"},
                                                      {SqlForm::Day, "date_part('day', %1)::int8"},
                                                      {SqlForm::DayOfYear, "date_part('doy', %1)::int8"},
                                                      {SqlForm::Abs, "abs(%1)"},
                                                      {SqlForm::Floor, "(floor(%1) + 0)"}};
        return forms.contains(form) ? Sql(forms[form].arg(operand.sql)) : std::nullopt;
    }

    QString search(SqlForm form, const Term& text, const QString& part) const override {
        const QString plain = QString(part).replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_");
        const QString pattern =
            (form == SqlForm::StartsWith ? "" : "%") + plain + (form == SqlForm::EndsWith ? "" : "%");
        return text.sql + " LIKE " + literal(pattern, {Form::Text}).value();
    }

    Sql sortKey(const Term& term) const override {
        if (term.type.form != Form::Text) {
            return term.sql;
        }
        // UTF-16 puts U+E000 to U+FFFF after the characters beyond them.
        return storesUtf8_ ? Sql("(regexp_replace(" + term.sql +
                                 R"(, '[\uE000-\uFFFF]', chr(1114111) || '\&', 'g') COLLATE "C"))")
                           : std::nullopt;
    }

    QString limit(m::Demand take, std::int64_t skip) const override {
        return "LIMIT " + (take == m::allRows ? "ALL" : QString::number(take)) +
               (skip > 0 ? " OFFSET " + QString::number(skip) : QString());
    }

    QString keysMatch(const Term& left, const Term& right) const override {
        if (!left.nullable || !right.nullable) {
            return left.sql + " = " + right.sql;
        }
        // In arrays, null equals null, and the server can still hash them.
        const QString type = typeName(left.type == right.type ? left.type : Type{Form::Numeric});
        return "ARRAY[" + left.sql + "::" + type + "] = ARRAY[" + right.sql + "::" + type + ']';
    }

    /// The server sorts NaN after all numbers.
    QString isError(const Term& term) const override {
        switch (term.type.form) {
        case Form::Decimal:
            return '(' + term.sql + " = 'NaN')";
        case Form::Numeric:
            return '(' + term.sql + " <= -1e38 OR " + term.sql + " >= 1e38)";
        case Form::Time:
            return '(' + term.sql + " = '24:00')";
        default:
            return '(' + term.sql + " < '0001-01-01' OR " + term.sql + " >= '10000-01-01')";
        }
    }

    /// Out of range. Not a constant, which the server would evaluate in advance.
    QString refusal(const Term& term) const override { return "length(" + term.sql + "::text) + 2147483647 > 0"; }

private:
    bool storesUtf8_;
};

} // namespace

QString typeName(Type type) {
    // In the order of the forms.
    static const QStringList names{"text",           "text",     "boolean", "bigint", "real", "double precision",
                                   "numeric(38,%1)", "numeric",  "text",    "date",   "time", "timestamp",
                                   "timestamptz",    "interval", "bytea"};
    return QString(names[int(type.form)]).replace("%1", QString::number(type.scale));
}

const remote::Dialect& dialectFor(bool storesUtf8) {
    static const PostgresDialect forUtf8(true);
    static const PostgresDialect forOthers(false);
    return storesUtf8 ? forUtf8 : forOthers;
}

} // namespace millrace::database::postgres
