#include "runtime/query/engine/chunk.h"

#include "runtime/query/engine/instance.h"

#include <map>

namespace millrace::engine {

duckdb_logical_type createType(m::Proven type) {
    static const std::map<QString, duckdb_type> types = {
        {"BOOLEAN", DUCKDB_TYPE_BOOLEAN}, {"BIGINT", DUCKDB_TYPE_BIGINT}, {"DOUBLE", DUCKDB_TYPE_DOUBLE},
        {"VARCHAR", DUCKDB_TYPE_VARCHAR}, {"DATE", DUCKDB_TYPE_DATE},     {"BLOB", DUCKDB_TYPE_BLOB}};
    return type.physical == m::PhysicalType::Decimal ? duckdb_create_decimal_type(38, type.scale)
                                                     : duckdb_create_logical_type(types.at(sqlType(type)));
}

std::vector<Vector> vectorsOf(duckdb_data_chunk chunk) {
    std::vector<Vector> vectors;
    const idx_t count = duckdb_data_chunk_get_column_count(chunk);
    vectors.reserve(count);
    for (idx_t column = 0; column < count; ++column) {
        vectors.emplace_back(duckdb_data_chunk_get_vector(chunk, column));
    }
    return vectors;
}

Chunk::Chunk(const std::vector<m::Proven>& types) {
    std::vector<duckdb_logical_type> created;
    std::ranges::transform(types, std::back_inserter(created), createType);
    handle_.reset(duckdb_create_data_chunk(created.data(), created.size()),
                  [](duckdb_data_chunk chunk) { duckdb_destroy_data_chunk(&chunk); });
    for (duckdb_logical_type& type : created) {
        duckdb_destroy_logical_type(&type);
    }
}

std::vector<Vector> Chunk::reset() {
    auto* chunk = static_cast<duckdb_data_chunk>(handle_.get());
    duckdb_data_chunk_reset(chunk);
    return vectorsOf(chunk);
}

} // namespace millrace::engine
