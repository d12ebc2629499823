#include "model/m/syntax.h"

#include "model/m/walk.h"

#include <algorithm>
#include <array>

namespace millrace::syntax {
namespace {

struct OperatorTraits {
    const char* spelling;
    Precedence precedence;
};

// Each is in the order of its enumeration.
constexpr std::array primitiveWords{"any",    "anynonnull", "none",     "null",         "logical",  "number",
                                    "time",   "date",       "datetime", "datetimezone", "duration", "text",
                                    "binary", "list",       "record",   "table",        "function", "type"};
constexpr std::array unaryWords{"+", "-", "not"};
constexpr auto binaryOperators = std::to_array<OperatorTraits>({
    {.spelling = "+", .precedence = Precedence::Additive},
    {.spelling = "-", .precedence = Precedence::Additive},
    {.spelling = "*", .precedence = Precedence::Multiplicative},
    {.spelling = "/", .precedence = Precedence::Multiplicative},
    {.spelling = "&", .precedence = Precedence::Additive},
    {.spelling = "=", .precedence = Precedence::Equality},
    {.spelling = "<>", .precedence = Precedence::Equality},
    {.spelling = "<", .precedence = Precedence::Relational},
    {.spelling = "<=", .precedence = Precedence::Relational},
    {.spelling = ">", .precedence = Precedence::Relational},
    {.spelling = ">=", .precedence = Precedence::Relational},
    {.spelling = "and", .precedence = Precedence::And},
    {.spelling = "or", .precedence = Precedence::Or},
    {.spelling = "??", .precedence = Precedence::Coalesce},
    {.spelling = "meta", .precedence = Precedence::Meta},
});

} // namespace

QString spelling(Primitive primitive) {
    return primitiveWords.at(static_cast<std::size_t>(primitive));
}

QString spelling(UnaryOperator op) {
    return unaryWords.at(static_cast<std::size_t>(op));
}

QString spelling(BinaryOperator op) {
    return binaryOperators.at(static_cast<std::size_t>(op)).spelling;
}

std::optional<Primitive> primitiveNamed(QStringView word) {
    const auto* found =
        std::ranges::find_if(primitiveWords, [&](const char* known) { return word == QLatin1String(known); });
    if (found == primitiveWords.end()) {
        return std::nullopt;
    }
    return static_cast<Primitive>(found - primitiveWords.begin());
}

Precedence precedence(BinaryOperator op) {
    return binaryOperators.at(static_cast<std::size_t>(op)).precedence;
}

std::vector<ExpressionPtr> children(const Expression& expression) {
    std::vector<ExpressionPtr> found;
    forEachChild(expression, [&](const ExpressionPtr& child) { found.push_back(child); });
    return found;
}

QString nameOf(const Expression& expression) {
    if (const auto* access = expression.as<SectionAccess>()) {
        return access->member;
    }
    const auto* identifier = expression.as<Identifier>();
    return identifier != nullptr ? identifier->name : QString();
}

QString withoutLeadingEquals(QString text) {
    if (QStringView(text).trimmed().startsWith('=')) {
        text[text.indexOf('=')] = ' ';
    }
    return text;
}

const Binding* findBinding(const std::vector<Binding>& bindings, QStringView name) {
    const auto found =
        std::ranges::find_if(bindings, [&](const Binding& binding) { return binding.name.text == name; });
    return found == bindings.end() ? nullptr : &*found;
}

} // namespace millrace::syntax
