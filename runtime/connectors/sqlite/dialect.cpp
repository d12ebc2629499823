#include "runtime/connectors/sqlite/dialect.h"

#include "runtime/connectors/sqlite/connection.h"
#include "runtime/connectors/sqlite/sql_functions.h"
#include "runtime/query/engine/statement.h"

#include <QRegularExpression>

namespace millrace::database::sqlite {
namespace {

using m::SqlForm;
using remote::Term;
using Form = Type::Form;
using Sql = std::optional<QString>;

QString quoted(QString text) {
    return '\'' + text.replace('\'', "''") + '\'';
}

/// One of Millrace's functions of a cell and its column's type.
QString withType(const char* function, const QString& cell, Type type) {
    return function + ('(' + cell) + ", " + quoted(nameOf(type)) + ')';
}

/// Logicals are 0 and 1, decimals are doubles, and dates and times are ISO text.
class SqliteDialect final : public remote::Dialect {
public:
    SqliteDialect() : Dialect({}) {}

    Sql literal(const m::Value& value, Type type) const override {
        switch (type.form) {
        case Form::Logical:
            return value.logical() ? "1" : "0";
        case Form::Integer:
            return '(' + value.number().toString() + ')';
        case Form::Decimal:
            return comparesAsDouble(value.number()) ? doubleLiteral(value.real()) : std::nullopt;
        case Form::Double:
            return doubleLiteral(value.real());
        case Form::Text:
            return quoted(value.text());
        case Form::Zoned:
            return std::nullopt;
        default:
            return quoted(QString::fromLatin1(toSqlText(value)));
        }
    }

    QString nullOf(Type /*type*/) const override { return "NULL"; }
    QString asDouble(const QString& number) const override { return "CAST(" + number + " AS REAL)"; }
    QString hasMinusSign(const QString& zero) const override { return "m_signbit(" + zero + ')'; }
    QString sum(const QString& sql) const override { return "m_sum(" + sql + ')'; }

    Sql call(SqlForm form, const Term& operand) const override {
        static const QHash<SqlForm, QString> forms = {
            {SqlForm::DateOf, "substr(%1, 1, 10)"},
            {SqlForm::Year, "CAST(substr(%1, 1, 4) AS INTEGER)"},
            {SqlForm::Quarter, "((CAST(substr(%1, 6, 2) AS INTEGER) + 2) / 3)"},
            {SqlForm::Month, "CAST(substr(%1, 6, 2) AS INTEGER)"},
            {SqlForm::Day, "CAST(substr(%1, 9, 2) AS INTEGER)"},
            {SqlForm::Abs, "(abs(%1) + 0)"}};
        return forms.contains(form) ? Sql(forms[form].arg(operand.sql)) : std::nullopt;
    }

    /// LIKE ignores case.
    QString search(SqlForm form, const Term& text, const QString& part) const override {
        if (form == SqlForm::EndsWith) {
            return "substr(" + text.sql + ", length(" + text.sql + ") + 1 - length(" + quoted(part) +
                   ")) = " + quoted(part);
        }
        return "instr(" + text.sql + ", " + quoted(part) + (form == SqlForm::StartsWith ? ") = 1" : ") > 0");
    }

    Sql sortKey(const Term& term) const override {
        // ORDER BY takes a whole number for the position of a column.
        static const QRegularExpression wholeNumber(R"(^\(?-?\d+\)?$)");
        return term.type.form == Form::Text     ? "m_ordinal(" + term.sql + ')'
               : term.sql.contains(wholeNumber) ? term.sql + " + 0"
                                                : term.sql;
    }

    QString limit(m::Demand take, std::int64_t skip) const override {
        return "LIMIT " + QString::number(take == m::allRows ? -1 : take) +
               (skip > 0 ? " OFFSET " + QString::number(skip) : QString());
    }

    // SQLite joins quickly only by an index. It makes one for the columns of a subquery that it keeps whole, as it does
    // one with an OFFSET, provided that the columns have the same affinity, as they do with none.
    QString keysMatch(const Term& left, const Term& right) const override { return left.sql + " IS " + right.sql; }
    QString joinKey(const QString& sql) const override { return "(+" + sql + ')'; }
    QString joinInputEnding() const override { return "LIMIT -1 OFFSET 0"; }

    QString checkedValue(const Term& term) const override {
        if (term.type.form == Form::Text) {
            return '(' + term.sql + " COLLATE BINARY)";
        }
        const bool isAsStored = term.type.form == Form::Integer || term.type.form == Form::Double || !term.comparable;
        return isAsStored ? term.sql : withType("m_value", term.sql, term.type);
    }

private:
    /// SQLite's own reading of a fraction can be off in the last binary place.
    static Sql doubleLiteral(double number) {
        if (std::isnan(number)) {
            return std::nullopt;
        }
        const QString text = QString::fromLatin1(toSqlText(number));
        const bool isWhole = number == std::trunc(number) && std::abs(number) < 1e15 && text != "-0";
        return isWhole ? '(' + text + ".0)" : "m_double(" + quoted(text) + ')';
    }
};

} // namespace

const remote::Dialect& dialect() {
    static const SqliteDialect only;
    return only;
}

Term columnTerm(const QString& table, const Field& field) {
    const QString name = engine::quoteName(field.name);
    const Form form = field.type.form;
    Term term{"{t}." + name, field.type, true, form != Form::Any && form < Form::Zoned};
    term.magnitude = form == Form::Integer ? 19 : form == Form::Decimal ? 38 : Term::unbounded;
    if (form == Form::Integer || form == Form::Double) {
        term.unchecked = {table,
                          "typeof(" + name + ") NOT IN ('null', " + (form == Form::Integer ? "'integer')" : "'real')")};
    } else if (form != Form::Any && form != Form::Binary) {
        term.unchecked = {table, "NOT " + withType("m_fits", name, field.type)};
    }
    return term;
}

} // namespace millrace::database::sqlite
