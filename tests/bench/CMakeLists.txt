file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(millrace_bench ${sources})
target_link_libraries(millrace_bench PRIVATE millrace_test_support DuckDB::DuckDB)
target_precompile_headers(millrace_bench PRIVATE <QDir> <QJsonArray> <QJsonDocument> <QJsonObject> <functional>)
add_dependencies(millrace_bench millrace millrace_bench_window)

# A program of its own, since millrace_bench is also the DuckDB baseline, which must not pay for loading the widgets.
file(GLOB sources CONFIGURE_DEPENDS window/*.cpp window/*.h)
add_executable(millrace_bench_window ${sources})
target_link_libraries(millrace_bench_window PRIVATE millrace_test_support millrace_ui)
target_compile_options(millrace_bench_window PRIVATE -O0) # It only gives orders, and this compiles sooner.
