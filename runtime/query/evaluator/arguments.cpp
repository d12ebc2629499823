#include "runtime/query/evaluator/arguments.h"

#include "runtime/values/function.h"
#include "runtime/values/list.h"
#include "runtime/values/text/code_pages.h"

namespace millrace::m {

Options::Options(const Value& record, const QString& function, const QStringList& supported) : record_(record) {
    if (record.isNull()) {
        return;
    }
    for (const QString& name : record.record().names()->list()) {
        if (!supported.contains(name)) {
            const QString known =
                supported.isEmpty() ? "It has none." : "Its options are " + supported.join(", ") + ".";
            throw expressionError(function + " does not support the option '" + name + "'. " + known, name);
        }
    }
}

Value Options::operator[](const QString& name) const {
    return record_.isNull() ? Value() : record_.record().valueOr(name);
}

bool Options::flag(const QString& name, bool fallback) const {
    const Value value = (*this)[name];
    return value.isNull() ? fallback : value.logical();
}

std::int64_t countOf(const Value& value) {
    const std::int64_t count = value.integer();
    if (count < 0) {
        throw expressionError("A count or an offset cannot be negative.", value);
    }
    return count;
}

int choiceOf(const Value& value, const QString& enumeration, int last, int fallback) {
    if (value.isNull()) {
        return fallback;
    }
    const std::int64_t choice = value.integer();
    if (choice < 0 || choice > last) {
        throw expressionError("The value is not a valid " + enumeration + ".", value);
    }
    return int(choice);
}

QStringList namesOf(const Value& value) {
    return value.is(Kind::Text) ? QStringList(value.text()) : value.list().texts();
}

std::vector<Value> specificationsOf(const Value& list) {
    std::vector<Value> items = list.list().values();
    return items.empty() || items[0].is(Kind::List) ? items : std::vector{list};
}

MissingField missingFieldOf(const Value& value) {
    return MissingField(choiceOf(value, "MissingField", int(MissingField::UseNull)));
}

int codePageOf(const Value& encoding) {
    if (encoding.isNull()) {
        return text::utf8CodePage;
    }
    if (!std::in_range<std::uint16_t>(encoding.integer())) {
        throw expressionError("The value is not a valid TextEncoding.", encoding);
    }
    return int(encoding.integer());
}

const Value& splitByNothing() {
    static const Value whole = withRecipe(
        makePureFunction(Signature::of({"line"}), [](Arguments a) { return makeList(std::vector<Lazy>{a[0]}); }),
        {"Splitter.SplitByNothing", {}});
    return whole;
}

} // namespace millrace::m
