#include "model/transforms/literals.h"

#include "model/m/parser.h"
#include "model/m/printer.h"

#include <QDateTime>
#include <QRegularExpression>

namespace millrace::transforms {
namespace {

using syntax::Expression;

/// How the values of a type are typed. The groups of a temporal one are the arguments of its `#` function.
struct Spelling {
    QString type;
    QString expected;
    QRegularExpression shape;
};

const std::vector<Spelling>& spellings() {
    static const std::vector<Spelling> all = [] {
        const auto whole = [](const QString& shape) {
            return QRegularExpression(QRegularExpression::anchoredPattern(shape),
                                      QRegularExpression::CaseInsensitiveOption);
        };
        const QString date = R"((\d{4})-(\d\d?)-(\d\d?))";
        const QString time = R"(([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)";
        const QString dateTime = date + "(?:[ T]" + time + ")?";
        return std::vector<Spelling>{
            {"number", "a number, such as 1234.5", whole(R"(-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?)")},
            {"logical", "true or false", whole("true|false")},
            {"date", "a date, such as 2026-01-31", whole(date)},
            {"datetime", "a date and time, such as 2026-01-31 08:30", whole(dateTime)},
            {"datetimezone", "a date and time with a zone, such as 2026-01-31 08:30 +01:00",
             whole(dateTime + R"( ?([+-]\d\d):([0-5]\d))")},
            {"time", "a time, such as 08:30", whole(time)},
            {"duration", "a duration, such as 1.08:30:00", whole(R"(-?(?:(\d+)\.)?)" + time)},
        };
    }();
    return all;
}

std::optional<QString> literalWith(const Spelling& spelling, const QString& text) {
    const QRegularExpressionMatch match = spelling.shape.match(text);
    const int count = spelling.shape.captureCount();
    if (!match.hasMatch() || count == 0) {
        return match.hasMatch() ? std::optional(text.toLower()) : std::nullopt;
    }
    QStringList parts;
    for (int group = 1; group <= count; ++group) {
        const bool westOfGreenwich = group == 8 && match.captured(7).startsWith('-');
        const double part = match.captured(group).toDouble() * (text.startsWith('-') || westOfGreenwich ? -1 : 1);
        parts << QString::number(part == 0 ? 0 : part, 'f', QLocale::FloatingPointShortest);
    }
    if (spelling.type.startsWith("date") && !QDate::isValid(parts[0].toInt(), parts[1].toInt(), parts[2].toInt())) {
        return std::nullopt;
    }
    return '#' + spelling.type + '(' + parts.join(", ") + ')';
}

std::optional<double> numberOf(const Expression& expression) {
    const auto* unary = expression.as<syntax::Unary>();
    const bool negative = unary != nullptr && unary->op == syntax::UnaryOperator::Minus;
    const auto* number = (negative ? *unary->operand : expression).as<syntax::NumberLiteral>();
    return number == nullptr ? std::nullopt : std::optional(negative ? -number->value : number->value);
}

Typed typedTemporal(const syntax::Invoke& call) {
    const auto* function = call.function->as<syntax::Intrinsic>();
    const QString type = function == nullptr ? QString() : function->name.mid(1);
    const auto spelling = std::ranges::find(spellings(), type, &Spelling::type);
    if (spelling == spellings().end() || std::ssize(call.arguments) != spelling->shape.captureCount()) {
        return {};
    }
    QStringList parts;
    bool negative = false;
    for (const syntax::ExpressionPtr& argument : call.arguments) {
        const std::optional<double> part = numberOf(*argument);
        if (!part) {
            return {};
        }
        negative = negative || *part < 0;
        parts << (std::abs(*part) < 10 ? "0" : "") +
                     QString::number(std::abs(*part), 'f', QLocale::FloatingPointShortest);
    }
    if (type == "time") {
        return {parts.join(':'), type};
    }
    if (type == "duration") {
        return {(negative ? "-" : "") + QString::number(parts[0].toLongLong()) + '.' + parts.mid(1).join(':'), type};
    }
    const QString zone = parts.size() > 6 ? (negative ? " -" : " +") + parts.mid(6).join(':') : QString();
    return {(parts.mid(0, 3).join('-') + ' ' + parts.mid(3, 3).join(':')).trimmed() + zone, type};
}

/// The text of a number, a logical or null is left to the caller, who has its source.
Typed typedOf(const Expression& expression) {
    if (const auto* text = expression.as<syntax::TextLiteral>()) {
        return {text->value, "text"};
    }
    if (const auto* name = expression.as<syntax::Identifier>(); name != nullptr && name->name != "_") {
        return {name->name, "parameter"};
    }
    if (const auto* member = expression.as<syntax::SectionAccess>()) {
        return {member->member, "parameter"};
    }
    if (const auto* access = expression.as<syntax::FieldAccess>();
        access != nullptr && !access->target && !access->optional) {
        return {access->field.text, "column"};
    }
    if (const auto* call = expression.as<syntax::Invoke>()) {
        return typedTemporal(*call);
    }
    if (expression.as<syntax::NullLiteral>() != nullptr) {
        return {{}, "null"};
    }
    return {{}, expression.as<syntax::LogicalLiteral>() != nullptr ? "logical" : numberOf(expression) ? "number" : ""};
}

} // namespace

bool isLiteral(const Expression& expression) {
    return !typedOf(expression).type.isEmpty();
}

QString literalFor(const QString& typed, const QString& type) {
    const QString text = typed.trimmed();
    const QString wanted = type.endsWith(".Type") ? "number" : type;
    const auto own = std::ranges::find(spellings(), wanted, &Spelling::type);
    if (typed == "null" || (own != spellings().end() && text.isEmpty())) {
        return "null";
    }
    if (own != spellings().end()) {
        static const QRegularExpression money(R"(^-?\d{1,3}(,\d{3})+\.\d+$)"); // As the grid shows it.
        if (const std::optional<QString> literal =
                literalWith(*own, text.contains(money) ? QString(text).remove(',') : text)) {
            return *literal;
        }
        throw Failure(QString("“%1” is not %2.").arg(typed, own->expected));
    }
    static const QRegularExpression code(R"(^0\d)"); // A postcode, say, and no number.
    for (const Spelling& spelling : spellings()) {
        const bool eligible = type != "text" && (spelling.type != "number" || !typed.contains(code));
        if (const std::optional<QString> literal = eligible ? literalWith(spelling, typed) : std::nullopt) {
            return *literal;
        }
    }
    return syntax::quoteText(typed);
}

Typed typedFor(const QString& literal) {
    try {
        const syntax::DocumentPtr parsed = syntax::parse(literal);
        const auto* root = std::get_if<syntax::ExpressionPtr>(&parsed->root);
        const Typed typed = root == nullptr ? Typed() : typedOf(**root);
        const bool asWritten = typed.type == "number" || typed.type == "logical" || typed.type == "null";
        return {asWritten ? literal : typed.text, typed.type};
    } catch (const Failure&) {
        return {};
    }
}

} // namespace millrace::transforms
