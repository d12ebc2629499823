set(MILLRACE_TEST_SECONDS 300 CACHE STRING "How long a suite may run")

# One executable for each group of folders. Each <name>_test.cpp in them is a suite, and a test of its own in CTest.
function(millrace_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES;HEADERS;LAUNCHER")
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns})
  add_executable(${target} ${sources})
  millrace_use_moc(${target})
  target_link_libraries(${target} PRIVATE millrace_test_support ${arg_LIBRARIES})
  target_precompile_headers(${target} PRIVATE <QTest> ${arg_HEADERS})
  target_compile_options(${target} PRIVATE -O0) # Test code runs briefly, so compiling is most of its cost.
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    string(REGEX REPLACE "_test\\.cpp$" "" suite "${source}")
    add_test(NAME ${suite} COMMAND ${arg_LAUNCHER} $<TARGET_FILE:${target}> ${suite})
    set_tests_properties(${suite} PROPERTIES TIMEOUT ${MILLRACE_TEST_SECONDS})
  endforeach()
endfunction()

file(GLOB_RECURSE support CONFIGURE_DEPENDS support/*.cpp)
add_library(millrace_test_support STATIC ${support})
target_link_libraries(millrace_test_support PUBLIC millrace_model Qt6::Test PRIVATE CURL::libcurl libzip::zip Qt6::Network
  PkgConfig::HTTPLIB)
target_compile_definitions(millrace_test_support PRIVATE MILLRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

millrace_tests(model_tests FOLDERS model)
millrace_tests(runtime_tests FOLDERS runtime LIBRARIES millrace_load Qt6::Sql ZLIB::ZLIB)
add_dependencies(runtime_tests millrace)
if(NOT MILLRACE_WINDOW) # Reports and charts are drawn by its code.
  set_source_files_properties(runtime/load/history/secrets_test.cpp runtime/load/kql/management_test.cpp
    PROPERTIES COMPILE_DEFINITIONS MILLRACE_NO_WINDOW)
endif()
millrace_tests(app_tests FOLDERS app)
add_dependencies(app_tests millrace millrace_launcher)
set_tests_properties(app/interoperability app/durability app/full_disk app/table_history app/object_durability
  runtime/connectors/objects/object_stores runtime/load/cluster/cluster PROPERTIES SKIP_REGULAR_EXPRESSION "SKIP +:")
set_tests_properties(runtime/load/cluster/cluster PROPERTIES RUN_SERIAL ON TIMEOUT 900) # Spark takes both cores.
set_tests_properties(app/advice PROPERTIES RUN_SERIAL ON) # Advice rests on what a run measured.
millrace_tests(ui_tests FOLDERS ui LIBRARIES millrace_ui Qt6::DBus HEADERS <QtWidgets>
  LAUNCHER xvfb-run -a -s "-screen 0 1600x1000x24")
target_compile_definitions(ui_tests PRIVATE MILLRACE_PROGRAM="$<TARGET_FILE:millrace>")
add_dependencies(ui_tests millrace)
set_source_files_properties(ui/console/charts/chart_plot_test.cpp PROPERTIES # What qcustomplot.h needs.
  COMPILE_OPTIONS "-UQT_NO_FOREACH;-DQCUSTOMPLOT_USE_LIBRARY" SKIP_PRECOMPILE_HEADERS ON)

add_test(NAME installer/lint_includes COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/installer/lint_includes_test.py")

add_subdirectory(fuzz)
add_subdirectory(bench)
