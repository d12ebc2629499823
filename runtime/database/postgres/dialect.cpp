#include "runtime/database/postgres/dialect.h"

#include "runtime/m/values/function.h"
#include "runtime/m/values/list.h"
#include "runtime/plan/formula/converter.h"
#include "runtime/plan/formula/results.h"

namespace millrace::database::postgres {
namespace {

using Form = Type::Form;
using Op = syntax::BinaryOperator;
using plan::Scalar;
using Folded = std::optional<Term>;
using Terms = std::vector<Term>;

bool isNumber(const Term& term) {
    return term.type.kind() == m::Kind::Number;
}

bool mayBeNaN(const Term& term) {
    return term.type.form == Form::Double && term.magnitude >= Term::unbounded;
}

Term logical(const QString& sql, bool nullable) {
    return {'(' + sql + ')', {Form::Logical}, nullable};
}

Term real(Term term) {
    term.sql += term.type.form == Form::Double ? "" : "::float8";
    term.type = {Form::Double};
    return term;
}

Term whole(const QString& sql, bool nullable) {
    return {sql, {Form::Integer}, nullable, true, 19};
}

/// Makes both sides one type, where M compares them at all.
bool align(Term& left, Term& right) {
    if (isNumber(left) && isNumber(right) && (left.type.form == Form::Double || right.type.form == Form::Double)) {
        left = real(left);
        right = real(right);
    }
    return left.comparable && right.comparable && left.type.kind() == right.type.kind();
}

QString unlessNaN(const Term& left, const Term& right) {
    QString guard;
    for (const auto& [own, other] : {std::tie(left, right), std::tie(right, left)}) {
        guard += mayBeNaN(own) ? " AND (" + own.sql + " <> 'NaN' OR " + other.sql + " IS NULL)" : QString();
    }
    return guard;
}

/// IS NOT DISTINCT FROM would keep the server from using an index.
Folded equality(Term left, Term right) {
    if (left.type.form == Form::Null || right.type.form == Form::Null) {
        // For a value of a composite type, IS NULL asks about its fields.
        const Term& other = left.type.form == Form::Null ? right : left;
        return logical(other.sql + (other.comparable ? "" : "::text") + " IS NULL", false);
    }
    if (!align(left, right)) {
        return std::nullopt;
    }
    const QString notNaN =
        mayBeNaN(left) && mayBeNaN(right) ? " AND " + left.sql + " IS DISTINCT FROM 'NaN'" : QString();
    if (left.nullable && right.nullable) {
        return logical(left.sql + " IS NOT DISTINCT FROM " + right.sql + notNaN, false);
    }
    const QString present =
        left.nullable || right.nullable ? " AND " + (left.nullable ? left : right).sql + " IS NOT NULL" : QString();
    return logical(left.sql + " = " + right.sql + present + notNaN, false);
}

Folded negated(const Folded& term) {
    return term && term->type.form == Form::Logical ? Folded(logical("NOT " + term->sql, term->nullable))
                                                    : std::nullopt;
}

Folded arithmetic(Op op, const Term& left, const Term& right, const m::Value* divisor) {
    constexpr int safe = 290;
    constexpr int cancelledDigits = 17;
    const bool adds = op == Op::Add || op == Op::Subtract;
    const int magnitude =
        adds ? std::max(left.magnitude, right.magnitude) + cancelledDigits : left.magnitude + right.magnitude;
    if (!isNumber(left) || !isNumber(right) || magnitude > safe ||
        (op == Op::Divide && (!divisor || divisor->real() == 0))) {
        return std::nullopt;
    }
    return Term{'(' + real(left).sql + ' ' + syntax::spelling(op) + ' ' + real(right).sql + ')',
                {Form::Double},
                left.nullable || right.nullable,
                true,
                magnitude};
}

/// SQL that gives one of two terms.
Folded either(Term first, Term second, const QString& before, const QString& between, const QString& after) {
    if (first.type.form == Form::Null || second.type.form == Form::Null) {
        Term& null = first.type.form == Form::Null ? first : second;
        const Term& other = &null == &first ? second : first;
        null = {"NULL::" + typeName(other.type), other.type, true, true, 0};
    }
    if (!align(first, second) || first.type != second.type) {
        return std::nullopt;
    }
    return Term{before + first.sql + between + second.sql + after, first.type, first.nullable || second.nullable, true,
                std::max(first.magnitude, second.magnitude)};
}

Folded dateOf(const Term& term) {
    if (term.type.form == Form::DateTime) {
        return Term{term.sql + "::date", {Form::Date}, term.nullable};
    }
    return term.type.form == Form::Date ? Folded(term) : std::nullopt;
}

Folded converted(const plan::Converter& converter, const Term& term) {
    using m::Target;
    const Target target = converter.target;
    const bool narrows = isNumber(term) && target != Target::Int64;
    if (converter.isLossless && converter.result() != term.type.proven()) {
        return std::nullopt;
    }
    if (target == Target::Number && isNumber(term)) {
        return real(term);
    }
    if (target == Target::Any ||
        (!narrows && converter.result() == term.type.proven() && converter.result() != plan::Storage::Opaque) ||
        (target == Target::DateTimeZone && term.type.form == Form::Zoned)) {
        return term;
    }
    return target == Target::Date ? dateOf(term) : std::nullopt;
}

Folded aggregated(Scalar::Aggregate aggregate, const Terms& operands) {
    using enum Scalar::Aggregate;
    if (aggregate == Count) {
        return whole("count(*)", false);
    }
    if (operands.size() != 1 || !operands[0].comparable) {
        return std::nullopt;
    }
    Term term = operands[0];
    const QString value = '(' + term.sql + ')';
    const QString sum = "(0 + sum(" + real(term).sql + "))";
    switch (aggregate) {
    case CountValues:
        return whole("count" + value, false);
    case CountDistinctValues:
        return whole("count(DISTINCT " + value + ')', false);
    case CountDistinct:
        return whole("(count(DISTINCT " + value + ") + (count" + value + " < count(*))::int)", false);
    case Sum:
    case Average:
        return isNumber(term) ? Folded({aggregate == Sum ? sum : '(' + sum + " / count" + value + ')', {Form::Double}})
                              : std::nullopt;
    case Min:
    case Max:
        // Negating moves NaN from the server's end of the order to M's.
        term.sql = term.type.form == Form::Double ? (aggregate == Min ? "(0 - max(-" : "(0 - min(-") + value + "))"
                                                  : (aggregate == Min ? "min" : "max") + value;
        return term.type.form > Form::Logical && term.type.form != Form::Text ? Folded(term) : std::nullopt;
    default:
        return std::nullopt;
    }
}

/// The server has values, such as the date `infinity`, that are errors only once they are here. Collects the columns
/// that may have them, and for each whether the formula reads it whatever its other values are.
void findErrorCells(const Scalar& scalar, const Terms& cells, bool always, std::map<int, bool>& found) {
    if (const auto* read = scalar.as<Scalar::Cell>(); read && cells[read->column].type.mayFail()) {
        found[read->column] |= always;
    }
    const auto* binary = scalar.as<Scalar::Binary>();
    const bool chooses = scalar.as<Scalar::If>() ||
                         (binary && (binary->op == Op::And || binary->op == Op::Or || binary->op == Op::Coalesce));
    always = always && !scalar.as<Scalar::Try>() && !scalar.as<Scalar::Aggregate>();
    for (const plan::ScalarPtr& operand : scalar.operands) {
        findErrorCells(*operand, cells, always, found);
        always = always && !chooses;
    }
}

/// The server sorts NaN after all numbers.
QString isError(const Term& term) {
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

/// Not a constant, which the server would evaluate in advance.
QString outOfRange(const Term& term) {
    return "length(" + term.sql + "::text) + 2147483647 > 0";
}

/// As `checked` would do for its operands, but in a form that their indexes still serve.
Folded checkedTest(Folded test, const Terms& operands) {
    for (const Term& operand : operands) {
        if (test && operand.mayBeError) {
            test = logical(test->sql + " AND " + isError(operand) + " IS NOT TRUE OR " + failsOnError(operand),
                           test->nullable);
        }
    }
    return test;
}

bool isComparison(const Scalar& scalar) {
    const auto* binary = scalar.as<Scalar::Binary>();
    constexpr std::array tests{Op::Equal, Op::NotEqual, Op::Less, Op::LessOrEqual, Op::Greater, Op::GreaterOrEqual};
    return binary && std::ranges::count(tests, binary->op) > 0;
}

/// Writes one operation, given the terms of its operands.
struct Writer {
    const Dialect& dialect;
    const Scalar& scalar;
    const Terms& cells;
    Terms operands;

    Folded operator()(const Scalar::Constant& known) const {
        return known.value.error() ? std::nullopt : dialect.literal(known.value.get());
    }

    Folded operator()(const Scalar::Cell& read) const { return cells[read.column]; }
    Folded operator()(const Scalar::Whole&) const { return std::nullopt; }
    Folded operator()(const Scalar::ListOf&) const { return std::nullopt; }
    Folded operator()(const Scalar::Sql&) const { return std::nullopt; }
    Folded operator()(const Scalar::Try&) const {
        std::map<int, bool> read;
        findErrorCells(*scalar.operands.front(), cells, true, read);
        QStringList errors;
        for (const auto& [column, always] : read) {
            // Nothing tells a numeric that has too many digits.
            if (!always || !cells[column].mayBeError || cells[column].type.form == Form::Numeric) {
                return std::nullopt;
            }
            errors << isError(cells[column]);
        }
        return errors.isEmpty() ? operands.front()
                                : either(operands.back(), operands.front(),
                                         "(CASE WHEN " + errors.join(" OR ") + " THEN ", " ELSE ", " END)");
    }
    Folded operator()(const Scalar::Sequence&) const { return operands.back(); }
    Folded operator()(Scalar::Aggregate aggregate) const { return aggregated(aggregate, operands); }

    Folded operator()(const Scalar::Assert& assertion) const {
        const Term& term = operands[0];
        return term.type.kind() == assertion.type.primitive && (assertion.type.nullable || !term.nullable)
                   ? Folded(term)
                   : std::nullopt;
    }

    Folded operator()(const Scalar::If&) const {
        const Term& condition = operands[0];
        return condition.type.form == Form::Logical && !condition.nullable
                   ? either(operands[1], operands[2], "(CASE WHEN " + condition.sql + " THEN ", " ELSE ", " END)")
                   : std::nullopt;
    }

    Folded operator()(const Scalar::Unary& unary) const {
        if (unary.op != syntax::UnaryOperator::Minus || !isNumber(operands[0])) {
            return unary.op == syntax::UnaryOperator::Not ? negated(operands[0]) : std::nullopt;
        }
        Term term = real(operands[0]);
        term.sql = "(-" + term.sql + ')';
        return term;
    }

    Folded operator()(const Scalar::Binary& binary) const {
        const Term& left = operands[0];
        const Term& right = operands[1];
        const bool nullable = left.nullable || right.nullable;
        const auto both = [&](Form form) {
            return left.type.form == form && right.type.form == form && left.comparable && right.comparable;
        };
        switch (binary.op) {
        case Op::And:
        case Op::Or:
            return both(Form::Logical)
                       ? Folded(logical(left.sql + (binary.op == Op::And ? " AND " : " OR ") + right.sql, nullable))
                       : std::nullopt;
        case Op::Coalesce:
            return either(left, right, "coalesce(", ", ", ")");
        case Op::Combine:
            return both(Form::Text) ? Folded({'(' + left.sql + " || " + right.sql + ')', {Form::Text}, nullable})
                                    : std::nullopt;
        case Op::Equal:
            return equality(left, right);
        case Op::NotEqual:
            return negated(equality(left, right));
        case Op::Less:
        case Op::LessOrEqual:
        case Op::Greater:
        case Op::GreaterOrEqual:
            return relation(binary.op, left, right);
        case Op::Add:
        case Op::Subtract:
        case Op::Multiply:
        case Op::Divide:
            return arithmetic(binary.op, left, right, knownValue(*scalar.operands[1]));
        default:
            return std::nullopt;
        }
    }

    Folded operator()(const Scalar::Call& callee) const {
        static const QHash<QString, QString> dateParts = {{"Date.Year", "year"},
                                                          {"Date.Month", "month"},
                                                          {"Date.Day", "day"},
                                                          {"Date.QuarterOfYear", "quarter"},
                                                          {"Date.DayOfYear", "doy"}};
        if (operands.empty() || !callee.function.is(m::Kind::Function)) {
            return std::nullopt;
        }
        if (const auto* converter = dynamic_cast<const plan::Converter*>(&callee.function.function())) {
            return converted(*converter, operands[0]);
        }
        const QString name = plan::builtinName(callee.function);
        if (operands.size() > 1) {
            return operands.size() == 2 ? searched(name) : std::nullopt;
        }
        const Folded date = dateOf(operands[0]);
        if (date && dateParts.contains(name)) {
            return whole("date_part('" + dateParts[name] + "', " + date->sql + ")::int8", true);
        }
        if (operands[0].type.form == Form::Double && (name == "Number.Abs" || name == "Number.RoundDown")) {
            Term term = operands[0];
            term.sql = name == "Number.Abs" ? "abs(" + term.sql + ')' : "(floor(" + term.sql + ") + 0)";
            return term;
        }
        return name == "Date.From" || name == "DateTime.Date" ? date : std::nullopt;
    }

    Folded searched(const QString& name) const {
        const Term& text = operands[0];
        const m::Value* part = knownValue(*scalar.operands[1]);
        const bool starts = name == "Text.StartsWith";
        const bool ends = name == "Text.EndsWith";
        if (text.type.form != Form::Text || !text.comparable || !part || !part->is(m::Kind::Text) ||
            !(starts || ends || name == "Text.Contains")) {
            return std::nullopt;
        }
        const QString plain = QString(part->text()).replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_");
        return logical(text.sql + " LIKE " +
                           dialect.literal((starts ? "" : "%") + plain + (ends ? "" : "%")).value().sql,
                       text.nullable);
    }

    Folded relation(Op op, Term left, Term right) const {
        if (!align(left, right) || left.type.form == Form::Null) {
            return std::nullopt;
        }
        const bool isText = left.type.form == Form::Text;
        const QString first = isText ? dialect.sortKeys(left).value(0) : left.sql;
        const QString second = isText ? dialect.sortKeys(right).value(0) : right.sql;
        return first.isEmpty()
                   ? std::nullopt
                   : Folded(logical(first + ' ' + syntax::spelling(op) + ' ' + second + unlessNaN(left, right),
                                    left.nullable || right.nullable));
    }
};

/// `List.Contains({...}, [Column])`, as the filter of a column's values writes it.
Folded membership(const Dialect& dialect, const Scalar& call, const Terms& cells) {
    constexpr std::int64_t longest = 500;
    const m::Value* list = knownValue(*call.operands[0]);
    const Folded sought = dialect.term(*call.operands[1], cells);
    if (!sought || !list || !list->is(m::Kind::List) || !list->list().isIndexed() || list->list().count() > longest) {
        return std::nullopt;
    }
    QStringList tests;
    for (const m::Lazy& item : list->list().items()) {
        const Folded known = item.isSettled() && !item.error() ? dialect.literal(item.get()) : std::nullopt;
        const Folded test = known && !mayBeNaN(*known) ? equality(*sought, *known) : std::nullopt;
        if (!test) {
            return std::nullopt;
        }
        tests << test->sql;
    }
    return checkedTest(logical(tests.isEmpty() ? "false" : tests.join(" OR "), false), {*sought});
}

} // namespace

QString typeName(Type type) {
    // In the order of the forms.
    static const QStringList names{"text",           "text",     "boolean", "bigint", "real", "double precision",
                                   "numeric(38,%1)", "numeric",  "text",    "date",   "time", "timestamp",
                                   "timestamptz",    "interval", "bytea"};
    return QString(names[int(type.form)]).replace("%1", QString::number(type.scale));
}

QString failsOnError(const Term& term) {
    return '(' + isError(term) + " AND CASE WHEN " + isError(term) + " THEN " + outOfRange(term) + " ELSE false END)";
}

Term checked(Term term) {
    if (std::exchange(term.mayBeError, false)) {
        term.sql = "(CASE WHEN " + isError(term) + " THEN CASE WHEN " + outOfRange(term) + " THEN " + term.sql +
                   " END ELSE " + term.sql + " END)";
    }
    return term;
}

Folded Dialect::literal(const m::Value& value) const {
    if (value.isNull()) {
        return Term{"NULL::text", {Form::Null}};
    }
    const std::optional<Type> type =
        value.is(m::Kind::DateTimeZone) ? Type{Form::Zoned} : Type::of(plan::Proven::of(value));
    const bool isTimed = type && type->form >= Form::Time && type->form <= Form::Zoned;
    if (!type || type->form >= Form::Duration || (isTimed && value.ticks() % 10 != 0)) {
        return std::nullopt;
    }
    const QString text = value.is(m::Kind::Text) ? value.text() : QString::fromLatin1(toSqlText(value));
    const bool isAscii = std::ranges::all_of(text, [](QChar each) { return each.unicode() < 0x80; });
    if (text.contains(QChar(0)) || !text.isValidUtf16() || (!isAscii && !storesUtf8)) {
        return std::nullopt;
    }
    Term term{'\'' + QString(text).replace('\'', "''") + "'::" + typeName(*type), *type, false};
    if (value.is(m::Kind::Number) && std::isfinite(value.real())) {
        term.magnitude = value.real() == 0 ? 0 : int(std::abs(std::log10(std::abs(value.real())))) + 1;
    }
    return term;
}

Folded Dialect::term(const Scalar& scalar, const Terms& cells) const {
    constexpr qsizetype longest = 100'000;
    const auto* callee = scalar.as<Scalar::Call>();
    if (callee && scalar.operands.size() == 2 && plan::builtinName(callee->function) == "List.Contains") {
        return membership(*this, scalar, cells);
    }
    Writer writer{*this, scalar, cells};
    for (const plan::ScalarPtr& operand : scalar.operands) {
        Folded folded = term(*operand, cells);
        if (!folded) {
            return std::nullopt;
        }
        writer.operands.push_back(std::move(*folded));
    }
    Folded result = std::visit(writer, scalar.node);
    const bool passesOn = result && writer.operands.size() == 1 && result->sql == writer.operands.front().sql;
    if (isComparison(scalar)) {
        result = checkedTest(result, writer.operands);
    } else if (!passesOn && std::ranges::any_of(writer.operands, &Term::mayBeError)) {
        std::ranges::transform(writer.operands, writer.operands.begin(), checked);
        result = std::visit(writer, scalar.node);
    }
    if (!result || result->sql.size() > longest) {
        return std::nullopt;
    }
    // A choice between a double and an exact number would round the second.
    if (result->type.form == Form::Double && scalar.proven != plan::Storage::Double) {
        return std::nullopt;
    }
    // A whole number that stands among doubles is stored as one.
    return scalar.proven == plan::Storage::Double && isNumber(*result) ? real(checked(*result)) : result;
}

QStringList Dialect::sortKeys(const Term& term) const {
    if (!term.comparable || (term.type.form == Form::Text && !storesUtf8)) {
        return {};
    }
    if (term.type.form == Form::Text) {
        // UTF-16 puts U+E000 to U+FFFF after the characters beyond them.
        return {"(regexp_replace(" + term.sql + R"(, '[\uE000-\uFFFF]', chr(1114111) || '\&', 'g') COLLATE "C"))"};
    }
    return mayBeNaN(term) ? QStringList{'(' + term.sql + " <> 'NaN')", term.sql} : QStringList(term.sql);
}

std::optional<QString> Dialect::keysMatch(const Term& left, const Term& right) {
    Term first = left;
    Term second = right;
    if (!align(first, second) || first.type.form == Form::Null) {
        return std::nullopt;
    }
    if (!first.nullable || !second.nullable) {
        return first.sql + " = " + second.sql;
    }
    // In arrays, null equals null.
    const QString type = typeName(first.type == second.type ? first.type : Type{Form::Numeric});
    return "ARRAY[" + first.sql + "::" + type + "] = ARRAY[" + second.sql + "::" + type + ']';
}

} // namespace millrace::database::postgres
