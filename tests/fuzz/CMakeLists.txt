option(MILLRACE_FUZZ "Build the libFuzzer targets, which need clang" OFF)
set(MILLRACE_FUZZ_SECONDS 60 CACHE STRING "How long each fuzzer runs")
add_custom_target(fuzz)

# PARSER has patterns of the parser's sources. They are compiled again here, so that only they steer the fuzzer.
function(millrace_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PARSER;SUPPORT")
  if(NOT MILLRACE_FUZZ)
    # Still compiled and linted, so that it keeps up with its parser.
    add_library(${name}_fuzzer OBJECT ${name}_fuzzer.cpp)
    target_link_libraries(${name}_fuzzer PRIVATE Qt6::Core)
    target_compile_options(${name}_fuzzer PRIVATE -O0)
    return()
  endif()
  list(TRANSFORM arg_PARSER PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB_RECURSE parser CONFIGURE_DEPENDS ${arg_PARSER})
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cpp ${parser} ${arg_SUPPORT})
  target_compile_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer -O1)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name}_fuzzer PRIVATE millrace_connectors)

  # The corpus grows in the build folder. The seeds are only read.
  file(GLOB dictionary ${name}.dict)
  list(TRANSFORM dictionary PREPEND -dict=)
  add_custom_target(fuzz_${name}
    COMMAND "${CMAKE_COMMAND}" -E make_directory ${name}_corpus
    COMMAND ${name}_fuzzer -max_total_time=${MILLRACE_FUZZ_SECONDS} -max_len=4096 -timeout=20 -verbosity=0
            -print_final_stats=1 ${dictionary} ${name}_corpus "${CMAKE_CURRENT_SOURCE_DIR}/${name}_seeds"
    VERBATIM)
  add_dependencies(fuzz fuzz_${name})
endfunction()

set(connectors runtime/connectors)
set(memory_storage ../runtime/support/memory_storage.cpp)

millrace_fuzzer(m PARSER model/m/*.cpp SUPPORT ../model/m/tree_dump.cpp)
millrace_fuzzer(kql PARSER model/kql/*.cpp)
millrace_fuzzer(csv PARSER ${connectors}/csv/reader.cpp ${connectors}/csv/split_row.cpp ${connectors}/csv/faults.cpp)
millrace_fuzzer(json PARSER ${connectors}/json/parser.cpp ${connectors}/json/index.cpp)
millrace_fuzzer(delta_log SUPPORT ${memory_storage}
  PARSER ${connectors}/delta/log.cpp ${connectors}/delta/replay.cpp ${connectors}/delta/properties.cpp
         ${connectors}/delta/deletion_vector.cpp)
millrace_fuzzer(parquet_footer SUPPORT ${memory_storage}
  PARSER ${connectors}/parquet/metadata.cpp ${connectors}/parquet/thrift*.cpp ${connectors}/parquet/arrow_schema.cpp
         ${connectors}/parquet/wide_decimal.cpp)
millrace_fuzzer(postgres_copy PARSER ${connectors}/postgres/copy_text.cpp runtime/query/remote/types.cpp)
