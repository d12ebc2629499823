#include "runtime/connectors/json/records_table.h"

#include "runtime/connectors/json/field_events.h"
#include "runtime/connectors/json/parser.h"
#include "runtime/query/duckdb/cells.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/values/context/context.h"
#include "runtime/values/record.h"

namespace millrace::json {
namespace {

using engine::Vector;
using m::PhysicalType;

/// Puts the fields of objects straight into the engine's vectors.
class BatchWriter : public FieldEvents<BatchWriter> {
public:
    struct Output {
        std::string field;
        m::Proven proven;
        size_t vector = 0;
        size_t written = 0; ///< The number of the last object that had a value for it, from 1.
    };

    BatchWriter(std::shared_ptr<const Index> index, std::shared_ptr<plan::StatementContext> statement,
                std::vector<Output> outputs)
        : index_(std::move(index)), statement_(std::move(statement)), outputs_(std::move(outputs)),
          hasOpaque_(std::ranges::count(outputs_, m::Proven(), &Output::proven) > 0) {}

    void write(size_t object, std::span<Vector> vectors, size_t row) {
        vectors_ = vectors;
        row_ = row;
        number_ = object + 1;
        keys_ = 0;
        qsizetype position = index_->starts[object];
        if (hasOpaque_) {
            return writeValues(parser_.valueAt(index_->text, position).record());
        }
        parseObject(index_->text, position);
        for (const Output& output : outputs_) {
            if (output.written != number_) {
                vectors[output.vector].setNull(row);
            }
        }
    }

    // Most objects have their fields in the order of the one before.
    void onKey(std::string_view name) {
        expected_.resize(std::max(expected_.size(), keys_ + 1));
        auto& [key, output] = expected_[keys_++];
        if (key != name) {
            const auto found = std::ranges::find(outputs_, name, &Output::field);
            key = name;
            output = found == outputs_.end() ? nullptr : &*found;
        }
        current_ = output;
    }

    void onNested() {}

    void onLogical(bool value) {
        if (Vector* vector = target()) {
            vector->set(row_, value);
        }
    }

    void onText(std::string_view text) {
        if (Vector* vector = target()) {
            vector->copyBytes(row_, text);
        }
    }

    void onNumber(std::string_view digits) {
        if (Vector* vector = target()) {
            plan::writeValue(*vector, row_, current_->proven, numberOf(digits), *statement_);
        }
    }

private:
    Vector* target() {
        if (current_ == nullptr) {
            return nullptr;
        }
        current_->written = number_;
        return &vectors_[current_->vector];
    }

    void writeValues(const m::Record& record) {
        for (const Output& output : outputs_) {
            plan::writeValue(vectors_[output.vector], row_, output.proven,
                             record.valueOr(QString::fromStdString(output.field)), *statement_);
        }
    }

    std::shared_ptr<const Index> index_;
    std::shared_ptr<plan::StatementContext> statement_;
    std::vector<Output> outputs_;
    bool hasOpaque_;
    Parser parser_;
    std::vector<std::pair<std::optional<std::string>, Output*>> expected_;
    Output* current_ = nullptr;
    std::span<Vector> vectors_;
    size_t row_ = 0;
    size_t number_ = 0;
    size_t keys_ = 0;
};

m::Proven physicalTypeOf(const Index& index, const QString& field) {
    return index.physicalTypes.value(field, PhysicalType::Null);
}

class RecordsFeed final : public engine::Feed {
public:
    RecordsFeed(std::shared_ptr<const Index> index, QStringList fields,
                std::shared_ptr<plan::StatementContext> statement, const std::function<QString()>& newName)
        : index_(std::move(index)), fields_(std::move(fields)), statement_(std::move(statement)) {
        parallel = true;
        expectedRows = std::ssize(index_->starts);
        columns = {{newName(), PhysicalType::Integer}};
        for (const QString& field : std::as_const(fields_)) {
            columns.push_back({newName(), physicalTypeOf(*index_, field)});
            columns.push_back({newName(), PhysicalType::Binary});
        }
    }

    Reader open(const std::vector<int>& wanted) override {
        std::vector<BatchWriter::Output> outputs;
        for (size_t i = 0; i < wanted.size(); ++i) {
            if (wanted[i] > 0) {
                outputs.push_back({fields_.at((wanted[i] - 1) / 2).toStdString(), columns[wanted[i]].type, i});
            }
        }
        const size_t ordinal = std::ranges::find(wanted, 0) - wanted.begin();
        return [this, writer = std::make_shared<BatchWriter>(index_, statement_, outputs),
                ordinal = ordinal < wanted.size() ? std::optional(ordinal) : std::nullopt](std::span<Vector> vectors) {
            const m::ContextScope scope(context_);
            const size_t first = std::min(next_.fetch_add(engine::batchSize), index_->starts.size());
            const size_t rows = std::min(engine::batchSize, index_->starts.size() - first);
            for (size_t row = 0; row < rows; ++row) {
                writer->write(first + row, vectors, row);
                if (ordinal) {
                    vectors[*ordinal].set(row, qint64(first) + qint64(row));
                }
            }
            return rows;
        };
    }

private:
    std::shared_ptr<const Index> index_;
    QStringList fields_;
    std::shared_ptr<plan::StatementContext> statement_;
    m::Context& context_ = *m::currentContext;
    std::atomic<size_t> next_ = 0;
};

/// `fill` makes a row of an object.
auto rowsOf(const std::shared_ptr<const Index>& index, const std::function<void(const m::Value&, m::Row&)>& fill) {
    return [index, fill](m::Demand) -> m::RowCursor {
        return [index, fill, parser = std::make_shared<Parser>(), next = size_t(0)](m::Row& row) mutable {
            row.clear();
            if (next == index->starts.size()) {
                return false;
            }
            qsizetype position = index->starts[next++];
            fill(parser->valueAt(index->text, position), row);
            return true;
        };
    };
}

} // namespace

m::TableRef recordsTable(const std::shared_ptr<const Index>& index, m::Schema schema, const QStringList& fields) {
    for (int i = 0; i < schema.size(); ++i) {
        schema.columns[i].proven = physicalTypeOf(*index, fields[i]);
    }
    const auto fill = [fields](const m::Value& object, m::Row& row) {
        for (const QString& field : fields) {
            row.emplace_back(object.record().valueOr(field));
        }
    };
    const auto feed = [index, fields](const std::shared_ptr<plan::StatementContext>& statement,
                                      const std::function<QString()>& newName) {
        return std::make_shared<RecordsFeed>(index, fields, statement, newName);
    };
    return plan::makeTable(std::move(schema), {.operation = plan::Generated{.open = rowsOf(index, fill), .feed = feed},
                                               .bulkBytes = index->starts.back() - index->starts.front()});
}

m::TableRef recordColumn(const std::shared_ptr<const Index>& index, const m::Schema& schema) {
    const auto fill = [](const m::Value& object, m::Row& row) { row.emplace_back(object); };
    const auto expand = [index](const QStringList& fields, const QStringList& names) {
        return QStringList(fields).removeDuplicates() == 0 ? recordsTable(index, m::Schema(names), fields) : nullptr;
    };
    return plan::makeTable(schema, {.operation = plan::Generated{.open = rowsOf(index, fill), .expand = expand},
                                    .whyNot = "A column of records folds when the next step expands it."});
}

} // namespace millrace::json
