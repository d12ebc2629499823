cmake_minimum_required(VERSION 3.25)
project(Millrace VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(installer/cmake/toolchain.cmake)
include(installer/cmake/dependencies.cmake)

# Includes point one way: app -> ui -> runtime -> model.
add_subdirectory(model)
add_subdirectory(runtime)
add_subdirectory(resources)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(installer/packaging)

enable_testing()
add_subdirectory(tests)
