#pragma once

#include "runtime/values/record.h"

/// Reading the sorts of argument that many library functions share.
namespace millrace::m {

/// A record of options, or null for none. One that the function does not support is an error, never ignored.
class Options {
public:
    Options(const Value& record, const QString& function, const QStringList& supported);

    /// Null if it is absent.
    Value operator[](const QString& name) const;
    bool flag(const QString& name, bool fallback = false) const;

private:
    Value record_;
};

/// A whole number that is not negative.
std::int64_t countOf(const Value& value);

/// A member of an enumeration whose values run from 0 to `last`, or `fallback` for null.
int choiceOf(const Value& value, const QString& enumeration, int last, int fallback = 0);

/// One text, or a list of them.
QStringList namesOf(const Value& value);

/// The items of `{{a, b}, {c, d}}`, where `{a, b}` may stand for a single one.
std::vector<Value> specificationsOf(const Value& list);

enum class MissingField : std::uint8_t { Error, Ignore, UseNull };
MissingField missingFieldOf(const Value& value);

/// The code page that an `encoding` argument names. Null means UTF-8.
int codePageOf(const Value& encoding);

/// What Splitter.SplitByNothing gives. It is always the same function, so that it can be recognised.
const Value& splitByNothing();

} // namespace millrace::m
