millrace_sources(sources)
list(FILTER sources EXCLUDE REGEX "/(main|headless)\\.cpp$")
add_library(millrace_commands STATIC ${sources})
target_link_libraries(millrace_commands PUBLIC millrace_load PRIVATE CLI11::CLI11)
target_compile_definitions(millrace_commands PRIVATE MILLRACE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(millrace_commands PRIVATE
  <functional> <memory> <optional> <stop_token> <variant> <vector> <QDateTime> <QHash> <QJsonObject> <QStringList>)
# The parser of arguments runs once, and optimising it would take longer than compiling all the rest.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

option(MILLRACE_WINDOW "Give millrace its window, which few tests of model and runtime need" ON)
if(MILLRACE_WINDOW)
  add_executable(millrace main.cpp)
  target_link_libraries(millrace PRIVATE millrace_commands millrace_ui)
else()
  add_executable(millrace headless.cpp)
  target_link_libraries(millrace PRIVATE millrace_commands)
endif()

# The sub-commands alone, for working on the runtime without building the window.
add_executable(millrace_headless headless.cpp)
target_link_libraries(millrace_headless PRIVATE millrace_commands)
