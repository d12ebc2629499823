#pragma once

#include "runtime/values/operators/comparison.h"

#include <memory>
#include <span>

/// The criteria by which list and table functions match and order values.
namespace millrace::m {

/// Whether a value is a function of two values, as opposed to one that selects a key from one.
bool isComparer(const Value& value);

/// An `equationCriteria` argument. It turns each item into a key, and items match if their keys do.
class Equality {
public:
    /// Null, a key selector, a comparer, or a list of a selector and a comparer.
    explicit Equality(const Value& criteria = {});

    /// Either may be null.
    Equality(Value selector, const Value& comparer);

    /// Whether the comparer is the user's own. Keys must then go through `matches` in pairs, not into a KeyMap.
    bool isCustom() const { return !custom_.isNull(); }

    /// Raises M's error for a function that takes only the library's comparers.
    void refuseCustom() const;

    /// Texts that one of the library's comparers takes as equal get the same key, also inside lists and records.
    /// Keys mean something only to the Equality that made them and its copies.
    Value keyOf(const Value& item) const;

    /// `key` is from the list or table being searched, and `wanted` from what is looked for.
    bool matches(const Value& key, const Value& wanted) const;

private:
    struct Spellings;

    void setComparer(const Value& comparer);
    Value canonical(const Value& value) const;

    Value selector_;
    Value custom_;
    bool ignoresCase_ = false;
    std::shared_ptr<Spellings> spellings_;
};

/// A `comparisonCriteria` argument: null, a criterion, or a list of criteria of which later ones break ties.
/// A criterion is an Order, a key selector, a field name or a comparer, or one of the last three paired with an Order.
class Ordering {
public:
    explicit Ordering(const Value& criteria = {});

    Ordering reversed() const;

    /// What `compare` needs of an item, so that each selector runs once for it.
    Key keyOf(const Value& item) const;

    /// Negative, zero or positive.
    int compare(std::span<const Value> left, std::span<const Value> right) const;

    /// The positions of the items from least to greatest. Equal items keep their order.
    std::vector<size_t> sortedPositions(const std::vector<Value>& items) const;

private:
    struct Criterion {
        Value selector; ///< A function, a field name or null.
        Value comparer;
        bool descending = false;

        Value select(const Value& item) const;
    };

    static Criterion criterionOf(const Value& value);

    std::vector<Criterion> criteria_;
};

} // namespace millrace::m
