#include "runtime/connectors/json/tabular.h"

#include "runtime/connectors/json/parser.h"
#include "runtime/connectors/json/records_table.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/query/plan/formula.h"
#include "runtime/values/binary.h"
#include "runtime/values/list.h"
#include "runtime/values/record.h"
#include "runtime/values/text/decoding.h"

namespace millrace::json {
namespace {

using m::Arguments;
using m::Value;
using Shortcut = std::optional<Value>;

constexpr qsizetype leastIndexedBytes = 256 << 10;

QByteArray utf8Of(const Value& content, const Value& encoding) {
    return content.is(m::Kind::Text) ? content.text().toUtf8()
                                     : text::readUtf8(content.binary(), m::codePageOf(encoding));
}

/// Stands for another list, and may know better what some functions give for it.
class ListWithShortcuts : public m::List {
public:
    explicit ListWithShortcuts(Value list) : plain_(std::move(list)) {}

    m::ItemCursor open() const override { return plain_.list().open(); }
    std::int64_t count() const override { return plain_.list().count(); }
    std::optional<m::Lazy> at(std::int64_t position) const override { return plain_.list().at(position); }
    bool isIndexed() const override { return plain_.list().isIndexed(); }
    void trace(std::vector<const Object*>& owned) const override { plain_.trace(owned); }

protected:
    /// What the function gives without a shortcut.
    Value withoutShortcut(const m::Function& function, Arguments given) const {
        std::vector<Value> arguments(given.begin(), given.end());
        arguments[0] = plain_;
        return function.invoke(arguments);
    }

private:
    Value plain_;
};

/// A list that mostly repeats itself, with a short one that has the same items in the same order of first appearance.
class SummarizedList final : public ListWithShortcuts {
public:
    SummarizedList(Value list, Value summary) : ListWithShortcuts(std::move(list)), summary_(std::move(summary)) {}

    Shortcut shortcut(const m::Function& function, Arguments given) const override {
        const auto ofSummary = [&] { return function(summary_); };
        if (function.name() == "List.Combine") {
            return Value(m::make<SummarizedList>(withoutShortcut(function, given), ofSummary()));
        }
        return function.name() == "List.Distinct" && given[1].isNull() ? Shortcut(ofSummary()) : std::nullopt;
    }

private:
    Value summary_;
};

Value recordsOf(const std::shared_ptr<const Index>& index) {
    return m::makeIndexedList(std::ssize(index->starts), [index](std::int64_t position) {
        return m::Lazy::defer([index, position] {
            qsizetype start = index->starts[position];
            return Parser().valueAt(index->text, start);
        });
    });
}

class Records final : public ListWithShortcuts {
public:
    explicit Records(std::shared_ptr<const Index> index)
        : ListWithShortcuts(recordsOf(index)), index_(std::move(index)) {}

    Shortcut shortcut(const m::Function& function, Arguments given) const override {
        if (function.name() == "List.Transform" && m::nameOfFunction(given[1]) == "Record.FieldNames") {
            std::vector<m::Lazy> shapes;
            for (const QStringList& names : index_->shapes) {
                shapes.emplace_back(m::makeList(names));
            }
            return Value(m::make<SummarizedList>(withoutShortcut(function, given), m::makeList(shapes)));
        }
        return function.name() == "Table.FromRecords" ? fromRecords(given)
               : function.name() == "Table.FromList"  ? fromList(given)
                                                      : std::nullopt;
    }

private:
    Shortcut fromRecords(Arguments given) const {
        const m::Schema schema = given[1].isNull() ? m::Schema(index_->shapes.front()) : m::Schema::from(given[1]);
        const QStringList& names = schema.names->list();
        const auto hasAll = [&](const QStringList& shape) {
            return std::ranges::all_of(names, [&](const QString& name) { return shape.contains(name); });
        };
        const m::MissingField missing = m::missingFieldOf(given[2]);
        const bool fits = missing == m::MissingField::UseNull ||
                          (missing == m::MissingField::Error && std::ranges::all_of(index_->shapes, hasAll));
        return fits ? Shortcut(recordsTable(index_, schema, names)) : std::nullopt;
    }

    /// Power Query's own way: a column of the records, which the next step expands.
    Shortcut fromList(Arguments given) const {
        const Value& whole = m::splitByNothing();
        const m::Schema schema = given[2].isNull() ? m::Schema::numbered(1) : m::Schema::from(given[2]);
        const bool fits = !given[1].isNull() && &given[1].function() == &whole.function() && schema.size() == 1 &&
                          schema.columns[0].type.type().kind == m::Kind::Any;
        return fits ? Shortcut(recordColumn(index_, schema)) : std::nullopt;
    }

    std::shared_ptr<const Index> index_;
};

/// Whether it is `each Text.Trim(_) <> ""`, however it is spelt.
bool keepsWhatIsNotBlank(const Value& condition) {
    const m::Schema line({"Line"}, {{.proven = m::PhysicalType::Text}});
    plan::ScalarPtr test = plan::Formula(plan::call(condition, {plan::cell(0)}), line).folded;
    // A call reads its argument first.
    if (test && test->as<plan::Scalar::Sequence>() && test->operands.size() == 2 &&
        test->operands[0]->as<plan::Scalar::Cell>()) {
        test = plan::ScalarPtr(test->operands[1]);
    }
    const auto* comparison = test ? test->as<plan::Scalar::Binary>() : nullptr;
    if (!comparison || comparison->op != syntax::BinaryOperator::NotEqual) {
        return false;
    }
    const plan::Scalar& left = *test->operands[0];
    const Value* right = knownValue(*test->operands[1]);
    return right && right->is(m::Kind::Text) && right->text().isEmpty() && left.as<plan::Scalar::Call>() &&
           m::nameOfFunction(left.as<plan::Scalar::Call>()->function) == "Text.Trim" && left.operands.size() == 1 &&
           left.operands[0]->as<plan::Scalar::Cell>();
}

class Lines final : public ListWithShortcuts {
public:
    Lines(Value lines, Value content, Value encoding, bool dropsBlanks)
        : ListWithShortcuts(std::move(lines)), content_(std::move(content)), encoding_(std::move(encoding)),
          dropsBlanks_(dropsBlanks) {}

    Shortcut shortcut(const m::Function& function, Arguments given) const override {
        if (function.name() == "List.Select" && keepsWhatIsNotBlank(given[1])) {
            return Value(m::make<Lines>(withoutShortcut(function, given), content_, encoding_, true));
        }
        if (function.name() != "List.Transform" || !dropsBlanks_ || m::nameOfFunction(given[1]) != "Json.Document") {
            return std::nullopt;
        }
        const std::shared_ptr<const Index> index = Index::ofLines(utf8Of(content_, encoding_));
        return index && !index->starts.empty() ? Shortcut(m::make<Records>(index)) : std::nullopt;
    }

private:
    Value content_;
    Value encoding_;
    bool dropsBlanks_;
};

/// Goes down through the outer objects of a document, and indexes the lists that it finds there. It is empty if the
/// text is wrong.
std::optional<Value> walk(const QByteArray& text, qsizetype& position, int depth) {
    constexpr int deepest = 4;
    const auto next = [&] { return text.constData()[position = afterSpace(text, position)]; };
    const auto takes = [&](char mark) { return next() == mark && ++position > 0; };
    if (const auto index = next() == '[' ? Index::ofArray(text, position) : nullptr) {
        return Value(m::make<Records>(index));
    }
    if (depth == deepest || next() != '{' || text.constData()[afterSpace(text, position + 1)] == '}') {
        return Parser().valueAt(text, position);
    }
    m::Fields fields;
    for (++position; fields.empty() || takes(',');) {
        const Value name = Parser().valueAt(text, position);
        const std::optional<Value> value = takes(':') ? walk(text, position, depth + 1) : std::nullopt;
        if (!value) {
            return std::nullopt;
        }
        fields.emplace_back(name.text(), *value);
    }
    return takes('}') ? std::optional(m::makeRecord(fields)) : std::nullopt;
}

} // namespace

Value readDocument(const Value& content, const Value& encoding) {
    const QByteArray text = utf8Of(content, encoding);
    try {
        qsizetype end = 0;
        const std::optional<Value> value = text.size() >= leastIndexedBytes ? walk(text, end, 0) : std::nullopt;
        if (value && afterSpace(text, end) == text.size()) {
            return *value;
        }
    } catch (const m::Error&) {
        // Parsing it whole words every fault the same, whatever the size.
    }
    return Parser().document(text);
}

bool holdsRecords(const m::List& list) {
    if (dynamic_cast<const Records*>(&list) != nullptr) {
        return true;
    }
    const m::ItemCursor next = list.open();
    bool any = false;
    for (m::Lazy item; next(item); any = true) {
        if (!item.get().is(m::Kind::Record)) {
            return false;
        }
    }
    return any;
}

Value watchedLines(const Value& lines, const Value& content, const Value& encoding) {
    return content.binary().size() < leastIndexedBytes ? lines : Value(m::make<Lines>(lines, content, encoding, false));
}

} // namespace millrace::json
