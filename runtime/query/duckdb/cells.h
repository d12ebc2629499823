#pragma once

#include "runtime/query/engine/vector.h"
#include "runtime/query/plan/table_types.h"
#include "runtime/values/context/turn.h"
#include "runtime/values/lazy.h"

#include <deque>
#include <mutex>
#include <span>

/// How cells cross between M and the engine. A scalar of an opaque column and any error travel as bytes that stand
/// alone, so they can be staged. A nested value stays here, and the engine carries its number.
namespace millrace::plan {

/// What one statement shares with the evaluator.
class StatementContext {
public:
    qint64 keep(m::Value value);
    m::Value kept(qint64 number);

    /// Held by whoever runs the evaluation's M: the statement's owner, except while it waits for the engine.
    m::EvaluatorTurn turn{false};

private:
    std::mutex mutex_;
    std::deque<m::Value> kept_;
};

QByteArray encode(const m::Value& scalar);
QByteArray encode(const m::Error& error);
/// After an encoded error, it names the file that the error comes from, unless the error names one itself.
QByteArray fileEnding(const QString& file);
m::Error decodeError(std::string_view bytes);
m::Value decodeScalar(std::string_view bytes);

/// The first byte of an encoded value is its kind.
bool isNested(std::string_view encoded);

m::Value readValue(const engine::Vector& vector, size_t row, Proven type, StatementContext& context);

/// Both raise an error for a value that the physical type cannot hold.
void checkStorable(const m::Value& value, Proven type);
void writeValue(engine::Vector& vector, size_t row, Proven type, const m::Value& value, StatementContext& context);
void writeError(engine::Vector& vector, size_t row, const m::Error& error);

/// Where a column's values and errors are among the vectors of a batch.
struct CellPlace {
    Proven type;
    int value = -1;
    int error = -1;      ///< -1 if it has none.
    bool isList = false; ///< Then the value is a list of cells, each a struct of a value and an error.

    /// In parallel work, it takes the evaluator's turn for a nested value.
    m::Lazy read(std::span<const engine::Vector> vectors, size_t row, StatementContext& context) const;
};

} // namespace millrace::plan
