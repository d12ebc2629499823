#include "model/dataflow/parameter.h"

#include "model/failure.h"
#include "model/m/printer.h"

#include <QDate>
#include <QLocale>
#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace millrace {
namespace {

using syntax::Primitive;

bool isTrue(const syntax::Binding* field) {
    const auto* logical = field != nullptr ? field->value->as<syntax::LogicalLiteral>() : nullptr;
    return logical != nullptr && logical->value;
}

Primitive typeNamed(const QString& name) {
    static const QStringList numbers{"byte",  "currency", "decimal", "double", "int8",
                                     "int16", "int32",    "int64",   "single", "percentage"};
    const QString word = name.toLower();
    return numbers.contains(word) ? Primitive::Number : syntax::primitiveNamed(word).value_or(Primitive::Any);
}

/// Fabric writes `type text`, Power BI and Excel write `"Text"`, and people write `Int64.Type`.
Primitive declaredType(const syntax::Expression& type) {
    if (const auto* expression = type.as<syntax::TypeExpression>()) {
        return declaredType(*expression->type);
    }
    if (const auto* nullable = type.as<syntax::NullableType>()) {
        return declaredType(*nullable->type);
    }
    if (const auto* primitive = type.as<syntax::PrimitiveType>()) {
        return primitive->primitive;
    }
    if (const auto* text = type.as<syntax::TextLiteral>()) {
        return typeNamed(text->value);
    }
    const auto* identifier = type.as<syntax::Identifier>();
    return identifier != nullptr && identifier->name.endsWith(".Type") ? typeNamed(identifier->name.section('.', 0, 0))
                                                                       : Primitive::Any;
}

/// A parameter of any type keeps the kind of value that it has.
Primitive typeOfValue(const syntax::Expression& value) {
    if (const auto* unary = value.as<syntax::Unary>()) {
        return typeOfValue(*unary->operand);
    }
    if (const auto* call = value.as<syntax::Invoke>()) {
        const auto* intrinsic = call->function->as<syntax::Intrinsic>();
        return intrinsic != nullptr ? typeNamed(intrinsic->name.sliced(1)) : Primitive::Text;
    }
    if (value.as<syntax::NumberLiteral>() != nullptr) {
        return Primitive::Number;
    }
    return value.as<syntax::LogicalLiteral>() != nullptr ? Primitive::Logical : Primitive::Text;
}

/// None, if it is anything but a list of single values.
std::vector<syntax::ExpressionPtr> listedValues(const syntax::Expression& value) {
    const auto* list = value.as<syntax::List>();
    const auto isRange = [](const syntax::List::Item& item) { return item.last != nullptr; };
    return list == nullptr || std::ranges::any_of(list->items, isRange) ? std::vector<syntax::ExpressionPtr>()
                                                                        : syntax::children(value);
}

[[noreturn]] void failToRead(const QString& text, const char* wanted) {
    throw Failure(QString("The parameter takes %1, not \"%2\".").arg(QLatin1String(wanted), text));
}

QRegularExpressionMatch matchWhole(const QString& pattern, const QString& text, const char* wanted) {
    QRegularExpressionMatch match = QRegularExpression(QRegularExpression::anchoredPattern(pattern)).match(text);
    if (!match.hasMatch()) {
        failToRead(text, wanted);
    }
    return match;
}

/// The named groups as arguments. One that took no part is 0; `negative` applies to them all.
QString arguments(const QRegularExpressionMatch& match, const QStringList& groups, bool negative = false) {
    QStringList numbers;
    for (const QString& group : groups) {
        const double value = match.captured(group).toDouble();
        numbers << QString::number(negative && value != 0 ? -value : value, 'g', 15);
    }
    return numbers.join(", ");
}

QString dateArguments(const QRegularExpressionMatch& match, const char* wanted) {
    if (!QDate::isValid(match.captured("year").toInt(), match.captured("month").toInt(),
                        match.captured("day").toInt())) {
        failToRead(match.captured(), wanted);
    }
    return arguments(match, {"year", "month", "day"});
}

QString temporalLiteral(Primitive type, const QString& text) {
    const QString date = R"((?<year>\d{4})-(?<month>\d\d?)-(?<day>\d\d?))";
    const QString time = R"((?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)(:(?<second>[0-5]\d(\.\d{1,7})?))?)";
    const QString zone = R"((Z|(?<sign>[+-])(?<zoneHour>0\d|1[0-4]):(?<zoneMinute>[0-5]\d)))";
    const QStringList clock{"hour", "minute", "second"};
    switch (type) {
    case Primitive::Date: {
        const char* wanted = "a date such as 2026-01-31";
        return "#date(" + dateArguments(matchWhole(date, text, wanted), wanted) + ')';
    }
    case Primitive::Time:
        return "#time(" + arguments(matchWhole(time, text, "a time such as 08:30:00"), clock) + ')';
    case Primitive::DateTime: {
        const char* wanted = "a date and time such as 2026-01-31T08:30:00";
        const QRegularExpressionMatch match = matchWhole(date + "([T ]" + time + ")?", text, wanted);
        return "#datetime(" + dateArguments(match, wanted) + ", " + arguments(match, clock) + ')';
    }
    case Primitive::DateTimeZone: {
        const char* wanted = "a date, time and zone such as 2026-01-31T08:30:00+01:00";
        const QRegularExpressionMatch match = matchWhole(date + "[T ]" + time + " ?" + zone, text, wanted);
        return "#datetimezone(" + dateArguments(match, wanted) + ", " + arguments(match, clock) + ", " +
               arguments(match, {"zoneHour", "zoneMinute"}, match.captured("sign") == "-") + ')';
    }
    case Primitive::Duration: {
        const QRegularExpressionMatch match =
            matchWhole(R"((?<sign>-)?((?<day>\d{1,8})\.)?)" + time, text, "a duration such as 1.08:30:00");
        return "#duration(" + arguments(match, QStringList{"day"} + clock, match.captured("sign") == "-") + ')';
    }
    default:
        throw Failure(QString("A parameter of type %1 cannot be set from text.").arg(syntax::spelling(type)));
    }
}

QString numberPattern() {
    return R"([+-]?(\d+(\.\d+)?|\.\d+)([eE][+-]?\d+)?)";
}

std::optional<double> numberIn(const syntax::Expression& value) {
    if (const auto* unary = value.as<syntax::Unary>(); unary != nullptr && unary->op != syntax::UnaryOperator::Not) {
        const std::optional<double> operand = numberIn(*unary->operand);
        return operand && unary->op == syntax::UnaryOperator::Minus ? -*operand : operand;
    }
    const auto* number = value.as<syntax::NumberLiteral>();
    return number != nullptr && std::isfinite(number->value) ? std::optional(number->value) : std::nullopt;
}

std::optional<QString> temporalText(const QString& constructor, const std::vector<double>& parts) {
    const auto part = [&parts](std::size_t at, int width = 2) {
        const QString digits = QString::number(std::abs(parts[at]), 'f', QLocale::FloatingPointShortest);
        return QString(std::max<qsizetype>(0, width - digits.section('.', 0, 0).size()), '0') + digits;
    };
    const auto date = [&] { return part(0, 4) + '-' + part(1) + '-' + part(2); };
    const auto time = [&](std::size_t at) { return part(at) + ':' + part(at + 1) + ':' + part(at + 2); };
    const bool negative = std::ranges::any_of(parts, [](double number) { return number < 0; });
    if (constructor == "#date" && parts.size() == 3) {
        return date();
    }
    if (constructor == "#time" && parts.size() == 3) {
        return time(0);
    }
    if (constructor == "#datetime" && parts.size() == 6) {
        return date() + 'T' + time(3);
    }
    if (constructor == "#datetimezone" && parts.size() == 8) {
        return date() + 'T' + time(3) + (negative ? '-' : '+') + part(6) + ':' + part(7);
    }
    if (constructor == "#duration" && parts.size() == 4) {
        return (negative ? "-" : "") + part(0, 1) + '.' + time(1);
    }
    return std::nullopt;
}

} // namespace

std::optional<Parameter> readParameter(const syntax::Expression& value) {
    const auto* meta = value.as<syntax::Binary>();
    const auto* record =
        meta != nullptr && meta->op == syntax::BinaryOperator::Meta ? meta->right->as<syntax::Record>() : nullptr;
    if (record == nullptr || !isTrue(syntax::findBinding(record->fields, u"IsParameterQuery"))) {
        return std::nullopt;
    }
    const syntax::Binding* type = syntax::findBinding(record->fields, u"Type");
    const syntax::Binding* list = syntax::findBinding(record->fields, u"List");
    return Parameter{.value = meta->left,
                     .type = type != nullptr ? declaredType(*type->value) : Primitive::Any,
                     .required = isTrue(syntax::findBinding(record->fields, u"IsParameterQueryRequired")),
                     .allowed = list != nullptr ? listedValues(*list->value) : std::vector<syntax::ExpressionPtr>()};
}

QString parameterLiteral(const syntax::Document& document, const Parameter& parameter, const QString& text) {
    const Primitive type = parameter.type == Primitive::Any ? typeOfValue(*parameter.value) : parameter.type;
    const QString literal = literalOf({type, !parameter.required}, text);
    checkAllowed(literal, {type, !parameter.required}, allowedValues(document, parameter));
    return literal;
}

QStringList allowedValues(const syntax::Document& document, const Parameter& parameter) {
    QStringList texts;
    for (const syntax::ExpressionPtr& value : parameter.allowed) {
        const std::optional<QString> text = typedText(document, *value);
        if (!text) {
            return {};
        }
        texts << *text;
    }
    return texts;
}

void checkAllowed(const QString& literal, const syntax::Assertion& type, const QStringList& allowed) {
    const auto isIt = [&](const QString& text) {
        const QString listed = literalOf(type, text);
        return listed == literal || (type.primitive == Primitive::Number && listed.toDouble() == literal.toDouble());
    };
    if (!allowed.isEmpty() && literal != "null" && std::ranges::none_of(allowed, isIt)) {
        throw Failure(QString("The parameter takes one of %1, not %2.")
                          .arg(allowed.mid(0, 12).join(", ") + (allowed.size() > 12 ? " and others" : ""), literal));
    }
}

QString literalOf(const syntax::Assertion& type, const QString& text) {
    const QString trimmed = text.trimmed();
    if (type.primitive == Primitive::Any || type.primitive == Primitive::AnyNonNull) {
        // A leading zero marks a code, such as 007, rather than an amount.
        static const QRegularExpression plain(
            QRegularExpression::anchoredPattern(R"(true|false|null|(?!0\d))" + numberPattern()));
        return plain.match(text).hasMatch() ? text : syntax::quoteText(text);
    }
    if (type.primitive == Primitive::Text) {
        return syntax::quoteText(text);
    }
    if (trimmed == "null" && type.nullable) {
        return "null";
    }
    if (type.primitive == Primitive::Number) {
        // The digits stay as typed, so that a whole number beyond 2^53 loses none.
        return matchWhole(numberPattern(), trimmed, "a number such as 1234.5").captured();
    }
    if (type.primitive == Primitive::Logical) {
        return matchWhole("(?i)true|false", trimmed, "true or false").captured().toLower();
    }
    return temporalLiteral(type.primitive, trimmed);
}

std::optional<QString> typedText(const syntax::Document& document, const syntax::Expression& value) {
    if (const auto* text = value.as<syntax::TextLiteral>()) {
        return text->value;
    }
    if (numberIn(value) || value.as<syntax::LogicalLiteral>() != nullptr ||
        value.as<syntax::NullLiteral>() != nullptr) {
        return document.textOf(value.span);
    }
    const auto* call = value.as<syntax::Invoke>();
    const auto* constructor = call != nullptr ? call->function->as<syntax::Intrinsic>() : nullptr;
    if (constructor == nullptr) {
        return std::nullopt;
    }
    std::vector<double> parts;
    for (const syntax::ExpressionPtr& argument : call->arguments) {
        const std::optional<double> number = numberIn(*argument);
        if (!number) {
            return std::nullopt;
        }
        parts.push_back(*number);
    }
    return temporalText(constructor->name, parts);
}

} // namespace millrace
