#pragma once

#include "runtime/query/engine/engine.h"
#include "runtime/query/engine/statement.h"

#include <duckdb.h>

#include <mutex>
#include <set>

namespace millrace::engine {

/// Owns a handle of DuckDB's C API.
template <typename Raw, auto destroy>
class Handle {
public:
    explicit Handle(Raw raw = {}) : raw_(raw) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { destroy(&raw_); }

    operator Raw() const { return raw_; }

    /// Frees what it holds, and gives the place for a function to put a new handle in.
    Raw* reset() {
        destroy(&raw_);
        return &raw_;
    }

private:
    Raw raw_;
};

using Connection = Handle<duckdb_connection, duckdb_disconnect>;
using LogicalType = Handle<duckdb_logical_type, duckdb_destroy_logical_type>;

duckdb_logical_type createType(m::Proven type);
std::vector<Vector> vectorsOf(duckdb_data_chunk chunk);

/// What a statement's feeds and kernels share with the engine's callbacks.
struct Callbacks {
    /// Runs `work`, and keeps the first exception for the statement's owner. Returns whether there was none.
    bool attempt(const std::function<void()>& work);
    void rethrow();

    std::mutex mutex;
    std::exception_ptr failure;
};

/// A feed or a kernel, which SQL names by a number.
struct Extension {
    std::shared_ptr<Callbacks> callbacks;
    std::shared_ptr<Feed> feed;
    Kernel kernel;
};

/// The extension can be found by its number until the returned handle is dropped.
std::pair<qint64, std::shared_ptr<void>> publish(Extension extension);

void registerFeedFunction(duckdb_connection connection);
void registerTextOrderFunction(duckdb_connection connection);
/// `has_term(text, term, whole start, whole end)`. See terms.h.
void registerTermFunction(duckdb_connection connection);

void registerDecimalFunction(duckdb_connection connection);
void registerKernelFunction(duckdb_connection connection, const QString& name, m::Proven result, bool givesList);

} // namespace millrace::engine

namespace millrace {

struct Engine::Instance {
    void connect(engine::Connection& connection) const;

    /// The name of the SQL function that runs kernels with this result.
    QString kernelFunction(m::Proven result, bool givesList);

    engine::Handle<duckdb_database, duckdb_close> database;
    std::mutex mutex;
    std::set<QString> kernelFunctions;
    std::atomic<bool> readsPlaceholders = false;
};

} // namespace millrace
