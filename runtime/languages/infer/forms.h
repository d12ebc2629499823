#pragma once

#include "runtime/values/text/forms.h"
#include "runtime/values/value.h"

#include <string_view>

namespace millrace::infer {

using text::Form;

/// How the text in cells is taken.
struct ParseRules {
    const text::Culture* culture = nullptr;
    bool findsNumbers = true; ///< JSON has numbers and logicals of its own, so its texts can only be dates or times.
};

Form formOf(std::string_view text, const ParseRules& rules);
Form formOf(const m::Value& value, const ParseRules& rules);

/// The narrowest form that the values of both fit.
Form unite(Form left, Form right);

bool fits(std::string_view text, Form form, const ParseRules& rules);
bool fits(const m::Value& value, Form form, const ParseRules& rules);

/// Whether two cultures make the same number or moment of a text that fits the form.
bool readAlike(std::string_view text, Form form, const text::Culture& one, const text::Culture& other);

bool isNumeric(Form form);
bool isDated(Form form);

/// As ColumnType has it.
QString typeOf(Form form);

/// The widest form of a type. Any for one that is not known here.
Form formOfType(const QString& type);

/// Such as "a whole number".
QString describe(Form form);

} // namespace millrace::infer
