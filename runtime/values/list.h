#pragma once

#include "runtime/values/lazy.h"

#include <QStringList>

#include <functional>
#include <span>

namespace millrace::m {

/// Puts the next item in its argument, or returns false at the end, after which it is not called again.
using ItemCursor = std::function<bool(Lazy&)>;

/// An M list. Reading it never evaluates its items.
class List : public Object {
public:
    static constexpr Kind valueKind = Kind::List;

    /// The cursor keeps the list alive.
    virtual ItemCursor open() const = 0;

    /// Unless a list knows better, this goes through all of it.
    virtual std::int64_t count() const;

    /// Empty past the end.
    virtual std::optional<Lazy> at(std::int64_t position) const = 0;

    /// Whether `count` and `at` are immediate and raise nothing.
    virtual bool isIndexed() const { return true; }

    /// What the library's function of that name gives, if this list is its first argument and knows a quicker way.
    virtual std::optional<Value> shortcut(const Function& /*function*/, std::span<const Value> /*given*/) const {
        return std::nullopt;
    }

    std::vector<Lazy> items() const;
    std::vector<Value> values() const;
    QStringList texts() const;
};

Value makeList(std::vector<Lazy> items);
Value makeList(const QStringList& texts);

/// A list whose items are made on demand from their positions, each time that one is asked for.
Value makeIndexedList(std::int64_t count, std::function<Lazy(std::int64_t)> item);

/// A list that may be endless. The first pass over it streams in constant memory; from the second on it keeps its
/// items.
Value makeStreamedList(std::function<ItemCursor()> open);

/// `first..last`, of whole numbers or single characters.
Value makeRange(const Value& first, const Value& last);

/// The lists one after another.
Value concatenate(const std::vector<Value>& lists);

Error notEnoughElements();

} // namespace millrace::m
