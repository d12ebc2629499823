#include "runtime/languages/m/criteria/criteria.h"

#include "runtime/query/evaluator/arguments.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/values/context/context.h"
#include "runtime/values/list.h"
#include "runtime/values/operators/operators.h"

#include <numeric>
#include <set>

namespace millrace::m {
namespace {

/// One unit at a time, since QString::toUpper would make "ß" match "SS".
QString capitals(QString text) {
    for (QChar& unit : text) {
        unit = unit.toUpper();
    }
    return text;
}

bool isDescending(const Value& order) {
    return choiceOf(order, "Order", 1) == 1;
}

/// Whether the parts make one criterion, and not one each.
bool isPair(const std::vector<Value>& parts) {
    if (parts.size() != 2 || !(parts[0].is(Kind::Function) || parts[0].is(Kind::Text))) {
        return false;
    }
    return parts[1].is(Kind::Number) || (isComparer(parts[1]) && !isComparer(parts[0]));
}

} // namespace

bool isComparer(const Value& value) {
    return value.is(Kind::Function) && value.function().signature().required() == 2;
}

/// A culture's comparer gives no hash, so the first spelling seen stands for all that are equal to it.
struct Equality::Spellings {
    struct Before {
        Value comparer;
        bool operator()(const QString& left, const QString& right) const {
            return comparer.function()(left, right).real() < 0;
        }
    };

    explicit Spellings(const Value& comparer) : seen(Before{comparer}) {}

    std::set<QString, Before> seen;
};

Equality::Equality(const Value& criteria) {
    if (criteria.isNull() || isComparer(criteria)) {
        setComparer(criteria);
        return;
    }
    if (criteria.is(Kind::Function)) {
        selector_ = criteria;
        return;
    }
    const bool paired = criteria.is(Kind::List) && criteria.list().at(1) && !criteria.list().at(2);
    const std::vector<Value> parts = paired ? criteria.list().values() : std::vector<Value>();
    if (!paired || !parts[0].is(Kind::Function) || !isComparer(parts[1])) {
        throw expressionError("Equation criteria are a key selector, a comparer, or a list of one of each.", criteria);
    }
    selector_ = parts[0];
    setComparer(parts[1]);
}

Equality::Equality(Value selector, const Value& comparer) : selector_(std::move(selector)) {
    setComparer(comparer);
}

void Equality::setComparer(const Value& comparer) {
    if (comparer.isNull()) {
        return;
    }
    const auto* builtin = dynamic_cast<const Builtin*>(&comparer.function());
    if (!builtin && comparer.function().isPure()) {
        spellings_ = std::make_shared<Spellings>(comparer);
    } else if (builtin && builtin->name() == u"Comparer.OrdinalIgnoreCase") {
        ignoresCase_ = true;
    } else if (!builtin || builtin->name() != u"Comparer.Ordinal") {
        custom_ = comparer;
    }
}

void Equality::refuseCustom() const {
    if (isCustom()) {
        throw expressionError("A custom comparer cannot be used in this context. Use a key selector or one of the "
                              "Comparer functions.");
    }
}

Value Equality::keyOf(const Value& item) const {
    const Value key = selector_.isNull() ? item : selector_.function()(item);
    return ignoresCase_ || spellings_ ? canonical(key) : key;
}

Value Equality::canonical(const Value& value) const {
    if (value.is(Kind::Text)) {
        return ignoresCase_ ? capitals(value.text()) : *spellings_->seen.insert(value.text()).first;
    }
    if (!value.is(Kind::List) && !value.is(Kind::Record)) {
        return value;
    }
    checkStack();
    std::vector<Lazy> parts = value.is(Kind::List) ? value.list().items() : value.record().fields();
    for (Lazy& part : parts) {
        part = canonical(part.get());
    }
    if (value.is(Kind::List)) {
        return makeList(std::move(parts));
    }
    return make<Record>(value.record().names(), std::move(parts));
}

bool Equality::matches(const Value& key, const Value& wanted) const {
    if (isCustom()) {
        const Value verdict = custom_.function()(key, wanted);
        return verdict.is(Kind::Number) ? verdict.real() == 0 : verdict.logical();
    }
    // As in a KeyMap, NaN matches NaN.
    return key.is(Kind::Number) && wanted.is(Kind::Number) ? order(key, wanted) == 0 : equal(key, wanted);
}

Ordering::Ordering(const Value& criteria) {
    std::vector<Value> parts = criteria.is(Kind::List) ? criteria.list().values() : std::vector{criteria};
    if (isPair(parts)) {
        parts = {criteria};
    }
    std::ranges::transform(parts, std::back_inserter(criteria_), criterionOf);
}

Ordering::Criterion Ordering::criterionOf(const Value& value) {
    if (value.isNull() || value.is(Kind::Number)) {
        return {.descending = isDescending(value)};
    }
    if (isComparer(value)) {
        return {.comparer = value};
    }
    if (value.is(Kind::Function) || value.is(Kind::Text)) {
        return {.selector = value};
    }
    const std::vector<Value> parts = value.is(Kind::List) ? value.list().values() : std::vector<Value>();
    if (!isPair(parts) && (parts.size() != 1 || parts[0].is(Kind::List))) {
        throw expressionError("A comparison criterion is an order, a key selector or a comparer, or a list of one of "
                              "those functions and an order.",
                              value);
    }
    Criterion criterion = criterionOf(parts[0]);
    if (parts.size() == 2 && parts[1].is(Kind::Number)) {
        criterion.descending = isDescending(parts[1]);
    } else if (parts.size() == 2) {
        criterion.comparer = parts[1];
    }
    return criterion;
}

Value Ordering::Criterion::select(const Value& item) const {
    if (selector.isNull()) {
        return item;
    }
    return selector.is(Kind::Text) ? accessField(item, selector.text(), false) : selector.function()(item);
}

Ordering Ordering::reversed() const {
    Ordering other = *this;
    for (Criterion& criterion : other.criteria_) {
        criterion.descending = !criterion.descending;
    }
    return other;
}

Key Ordering::keyOf(const Value& item) const {
    Key key;
    key.reserve(criteria_.size());
    for (const Criterion& criterion : criteria_) {
        key.push_back(criterion.select(item));
    }
    return key;
}

int Ordering::compare(std::span<const Value> left, std::span<const Value> right) const {
    for (size_t i = 0; i < criteria_.size(); ++i) {
        const Value& comparer = criteria_[i].comparer;
        const double verdict =
            comparer.isNull() ? order(left[i], right[i]) : comparer.function()(left[i], right[i]).real();
        if (verdict != 0) {
            return (verdict < 0) == criteria_[i].descending ? 1 : -1;
        }
    }
    return 0;
}

std::vector<size_t> Ordering::sortedPositions(const std::vector<Value>& items) const {
    const size_t width = criteria_.size();
    std::vector<Value> keys;
    keys.reserve(items.size() * width);
    for (const Value& item : items) {
        for (const Criterion& criterion : criteria_) {
            keys.push_back(criterion.select(item));
        }
    }
    const auto before = [&, all = std::span<const Value>(keys)](size_t left, size_t right) {
        checkCancelled();
        return compare(all.subspan(left * width, width), all.subspan(right * width, width)) < 0;
    };

    // std::stable_sort can leave its range when a comparer contradicts itself, as one that shuffles does.
    std::vector<size_t> positions(items.size());
    std::iota(positions.begin(), positions.end(), size_t(0));
    std::vector<size_t> merged(items.size());
    const auto at = [&](size_t offset) { return positions.data() + std::min(offset, positions.size()); };
    for (size_t run = 1; run < positions.size(); run *= 2) {
        for (size_t start = 0; start < positions.size(); start += 2 * run) {
            std::merge(at(start), at(start + run), at(start + run), at(start + 2 * run), merged.data() + start, before);
        }
        positions.swap(merged);
    }
    return positions;
}

} // namespace millrace::m
