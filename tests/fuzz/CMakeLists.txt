option(MILLRACE_FUZZ "Build the libFuzzer targets, with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(NOT MILLRACE_FUZZ)
  # Still compiled and linted, so that they keep up with the parsers.
  add_library(fuzzer_sources OBJECT m_fuzzer.cpp kql_fuzzer.cpp)
  target_link_libraries(fuzzer_sources PRIVATE Qt6::Core)
  return()
endif()

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "MILLRACE_FUZZ needs clang, for libFuzzer. Configure with the preset `fuzz`.")
endif()

set(MILLRACE_FUZZ_SECONDS 600 CACHE STRING "How long each of the targets fuzz_m and fuzz_kql runs")

# The parser is compiled again here, so that the rest of the build stays free of instrumentation.
function(millrace_fuzzer language)
  file(GLOB_RECURSE parser CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/model/${language}/*.cpp")
  add_executable(${language}_fuzzer ${language}_fuzzer.cpp "${PROJECT_SOURCE_DIR}/model/failure.cpp" ${parser} ${ARGN})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(${language}_fuzzer PRIVATE ${sanitizers} -O1 -g1)
  target_link_options(${language}_fuzzer PRIVATE ${sanitizers})
  target_link_libraries(${language}_fuzzer PRIVATE Qt6::Core)

  # The corpus grows in the build folder. The seeds are only read.
  add_custom_target(fuzz_${language}
    COMMAND "${CMAKE_COMMAND}" -E make_directory ${language}_corpus
    COMMAND ${language}_fuzzer -max_total_time=${MILLRACE_FUZZ_SECONDS} -max_len=4096 -timeout=20
            "-dict=${CMAKE_CURRENT_SOURCE_DIR}/${language}.dict" ${language}_corpus "${CMAKE_CURRENT_SOURCE_DIR}/${language}_seeds"
    USES_TERMINAL VERBATIM)
endfunction()

millrace_fuzzer(m ../model/m/tree_dump.cpp)
millrace_fuzzer(kql "${PROJECT_SOURCE_DIR}/model/completion/ranking.cpp")
