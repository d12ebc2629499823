#include "runtime/query/engine/statement.h"

#include "runtime/query/engine/instance.h"
#include "runtime/query/engine/remote_files.h"

#include <QRegularExpression>

#include <thread>

namespace millrace::engine {
namespace {

Operator operatorOf(duckdb_profiling_info info) {
    const auto metric = [info](const char* key) {
        const Handle<duckdb_value, duckdb_destroy_value> value(duckdb_profiling_info_get_value(info, key));
        const std::unique_ptr<char, decltype(&duckdb_free)> text(value ? duckdb_get_varchar(value) : nullptr,
                                                                 duckdb_free);
        return QString::fromUtf8(text.get());
    };
    Operator result{metric("OPERATOR_TYPE"), metric("OPERATOR_NAME"), metric("EXTRA_INFO"),
                    1000 * metric("OPERATOR_TIMING").toDouble(), metric("OPERATOR_CARDINALITY").toLongLong()};
    for (idx_t child = 0; child < duckdb_profiling_info_get_child_count(info); ++child) {
        result.children.push_back(operatorOf(duckdb_profiling_info_get_child(info, child)));
    }
    return result;
}

} // namespace

struct Statement::State {
    struct Interrupt {
        void operator()() const { duckdb_interrupt(connection); }
        duckdb_connection connection;
    };

    [[noreturn]] void fail(const char* message) const {
        if (stop.stop_requested()) {
            throw Cancelled();
        }
        callbacks->rethrow();
        throw Error(withoutPlaceholders(QString::fromUtf8(message).section("\n\nLINE ", 0, 0)));
    }

    // Destroyed from the last.
    std::shared_ptr<Engine> engine;
    std::stop_token stop;
    std::shared_ptr<Callbacks> callbacks = std::make_shared<Callbacks>();
    std::vector<std::shared_ptr<void>> extensions;
    std::shared_ptr<void> readingPlaceholders;
    Connection connection;
    Handle<duckdb_prepared_statement, duckdb_destroy_prepare> prepared;
    Handle<duckdb_pending_result, duckdb_destroy_pending> pending;
    Handle<duckdb_result, duckdb_destroy_result> result;
    Handle<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk;
    std::optional<std::stop_callback<Interrupt>> interrupt;
    bool ended = false; ///< All rows have been fetched, so none of its tasks is left.
};

Statement::Statement(std::shared_ptr<Engine> engine, std::stop_token stop) : state_(std::make_unique<State>()) {
    state_->engine = std::move(engine);
    state_->stop = std::move(stop);
}

Statement::~Statement() {
    state_->interrupt.reset();
    if (state_->pending && !state_->ended) {
        duckdb_interrupt(state_->connection);
        // Starting another statement waits for this one's tasks. Disconnecting does so too, but not while an exception
        // unwinds the stack: then it frees the memory under them.
        duckdb_query(state_->connection, "", nullptr);
    }
}

QString Statement::add(std::shared_ptr<Feed> feed) {
    const auto [number, handle] = publish({state_->callbacks, std::move(feed), {}});
    state_->extensions.push_back(handle);
    return QString("m_rows(%1)").arg(number);
}

QString Statement::add(Kernel kernel, m::Proven result, const QStringList& arguments, bool givesList) {
    const auto [number, handle] = publish({state_->callbacks, {}, std::move(kernel)});
    state_->extensions.push_back(handle);
    const QStringList all = QStringList(QString::number(number)) + arguments;
    return state_->engine->instance().kernelFunction(result, givesList) + "(" + all.join(", ") + ")";
}

void Statement::start(const QString& sql, bool profiled) {
    State& state = *state_;
    state.ended = false;
    state.engine->instance().connect(state.connection);
    // A later statement may read them through a view.
    if (std::atomic<bool>& reads = state.engine->instance().readsPlaceholders; reads || namesPlaceholder(sql)) {
        if (!reads.exchange(true)) {
            // So that it fetches a column's part of a row group in one request, and not page by page.
            duckdb_query(state.connection, "SET GLOBAL prefetch_all_parquet_files = true", nullptr);
        }
        state.readingPlaceholders = readPlaceholdersUntil(state.stop);
    }
    if (sql.size() > 10'000) {
        duckdb_query(state.connection, "SET max_expression_depth = 100000", nullptr);
    }
    if (profiled) {
        duckdb_query(state.connection, R"(SET enable_profiling = 'no_output'; SET profiling_coverage = 'ALL';
            SET custom_profiling_settings = '{"OPERATOR_TYPE": "true", "OPERATOR_NAME": "true", "EXTRA_INFO": "true",
                "OPERATOR_TIMING": "true", "OPERATOR_CARDINALITY": "true"}')",
                     nullptr);
    }
    if (duckdb_prepare(state.connection, qUtf8Printable(sql), state.prepared.reset()) == DuckDBError) {
        state.fail(duckdb_prepare_error(state.prepared));
    }
    if (duckdb_pending_prepared_streaming(state.prepared, state.pending.reset()) == DuckDBError) {
        state.fail(duckdb_pending_error(state.pending));
    }
    // Not sooner: the engine forgets an interrupt when a statement starts.
    state.interrupt.emplace(state.stop, State::Interrupt{state.connection});

    // The engine's own loop would spin while other threads hold the last tasks.
    constexpr std::chrono::microseconds longestPause(2000);
    std::chrono::microseconds pause(20);
    for (auto progress = DUCKDB_PENDING_RESULT_NOT_READY; progress != DUCKDB_PENDING_RESULT_READY;) {
        progress = duckdb_pending_execute_task(state.pending);
        if (progress == DUCKDB_PENDING_ERROR) {
            state.fail(duckdb_pending_error(state.pending));
        }
        if (progress == DUCKDB_PENDING_NO_TASKS_AVAILABLE) {
            std::this_thread::sleep_for(pause);
            pause = std::min(pause * 2, longestPause);
        }
    }
    duckdb_result* result = state.result.reset();
    if (duckdb_execute_pending(state.pending, result) == DuckDBError) {
        state.fail(duckdb_result_error(result));
    }
}

std::optional<Operator> Statement::profile() const {
    duckdb_profiling_info root = state_->ended ? duckdb_get_profiling_info(state_->connection) : nullptr;
    if (root == nullptr || duckdb_profiling_info_get_child_count(root) == 0) {
        return std::nullopt;
    }
    return operatorOf(duckdb_profiling_info_get_child(root, 0));
}

Batch Statement::fetch() {
    State& state = *state_;
    duckdb_result result = state.result;
    duckdb_data_chunk* chunk = state.chunk.reset();
    *chunk = duckdb_fetch_chunk(result);
    if (const char* error = *chunk ? nullptr : duckdb_result_error(&result)) {
        state.fail(error);
    }
    state.ended = *chunk == nullptr;
    Batch batch{{}, duckdb_data_chunk_get_size(*chunk)};
    for (idx_t column = 0; column < duckdb_data_chunk_get_column_count(*chunk); ++column) {
        batch.columns.emplace_back(duckdb_data_chunk_get_vector(*chunk, column));
    }
    return batch;
}

std::vector<QStringList> Statement::readTexts(const QString& sql) {
    start(sql);
    std::vector<QStringList> rows;
    for (Batch batch = fetch(); batch.rows > 0; batch = fetch()) {
        for (size_t row = 0; row < batch.rows; ++row) {
            QStringList& texts = rows.emplace_back();
            for (const Vector& column : batch.columns) {
                texts << (column.isNull(row) ? QString() : QString::fromUtf8(QByteArrayView(column.bytes(row))));
            }
        }
    }
    return rows;
}

void detach(const std::shared_ptr<Engine>& engine, const QString& name) {
    Connection connection;
    if (duckdb_connect(engine->instance().database, connection.reset()) == DuckDBSuccess) {
        duckdb_query(connection, qUtf8Printable("DETACH " + quoteName(name)), nullptr);
    }
}

QString sqlType(m::Proven type) {
    using enum m::PhysicalType;
    switch (type.physical) {
    case Null:
    case Logical:
        return "BOOLEAN";
    case Double:
        return "DOUBLE";
    case Decimal:
        return QString("DECIMAL(38,%1)").arg(type.scale);
    case Text:
        return "VARCHAR";
    case Date:
        return "DATE";
    case Opaque:
    case Binary:
        return "BLOB";
    default:
        return "BIGINT";
    }
}

QString quoteText(const QString& text) {
    // Half a surrogate pair stays in the SQL, where it can be noticed.
    return text.contains(QChar(0)) && text.isValidUtf16() ? "decode(" + quoteBytes(text.toUtf8()) + ")"
                                                          : "'" + QString(text).replace("'", "''") + "'";
}

QString quoteBytes(const QByteArray& bytes) {
    return "from_hex('" + QString::fromLatin1(bytes.toHex()) + "')";
}

QString quoteName(const QString& name) {
    return '"' + QString(name).replace("\"", "\"\"") + '"';
}

QString quoteFiles(const QStringList& files) {
    static const QRegularExpression special(R"(([*?\[]))");
    QStringList quoted;
    for (const QString& file : files) {
        quoted << quoteText(enginePath(file).replace(special, "[\\1]"));
    }
    return "[" + quoted.join(", ") + "]";
}

} // namespace millrace::engine
