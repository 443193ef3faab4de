find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(test_systemd REQUIRED IMPORTED_TARGET libsystemd)

# Test code spends its time compiling, not running.
add_compile_options(-O0)
add_compile_definitions(CGJOB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

set(layers core sys store config api wire slurm cli top)
list(TRANSFORM layers APPEND /*.cpp OUTPUT_VARIABLE unit_patterns)
list(TRANSFORM layers PREPEND cgjob_ OUTPUT_VARIABLE layer_targets)
file(GLOB unit_sources CONFIGURE_DEPENDS ${unit_patterns})
add_executable(cgjob-unit-tests support/unit_main.cpp ${unit_sources})
target_link_libraries(cgjob-unit-tests PRIVATE ${layer_targets} GTest::gmock rapidcheck)
target_precompile_headers(cgjob-unit-tests PRIVATE <gmock/gmock.h> <gtest/gtest.h> <rapidcheck.h>
                          <rapidcheck/gtest.h> <fmt/format.h>)
add_test(NAME unit COMMAND cgjob-unit-tests)

# Never built here, as tests/fuzz/run does that: this tells clang-tidy and editors how to read the files.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(cgjob-test-tools OBJECT EXCLUDE_FROM_ALL ${fuzz_sources} support/sanitizer_options.cpp)
target_link_libraries(cgjob-test-tools PRIVATE cgjob_wire)

add_library(cgjob-store-faults MODULE faults/store_faults.cpp)
target_link_libraries(cgjob-store-faults PRIVATE ${CMAKE_DL_LIBS})

# For tests/benchmark.
add_executable(bare-loop bench/bare_loop/main.cpp)
target_link_libraries(bare-loop PRIVATE cgjob_keeper)
target_compile_options(bare-loop PRIVATE -O2)
add_executable(submit-calls bench/submit_calls/main.cpp)
target_link_libraries(submit-calls PRIVATE PkgConfig::test_systemd)

# These know the product only as it is installed, and run only in the testbed: see tests/run.
file(GLOB_RECURSE system_sources CONFIGURE_DEPENDS system/*.cpp)
add_executable(cgjob-system-tests ${system_sources})
add_dependencies(cgjob-system-tests cgjob-store-faults)
target_compile_definitions(cgjob-system-tests PRIVATE CGJOB_BINARY_DIR="${PROJECT_BINARY_DIR}"
                           CGJOB_FAULTS_LIBRARY="$<TARGET_FILE:cgjob-store-faults>")
target_link_libraries(cgjob-system-tests PRIVATE GTest::gmock fmt::fmt nlohmann_json::nlohmann_json
                      PkgConfig::test_systemd)
target_precompile_headers(cgjob-system-tests PRIVATE <gmock/gmock.h> <gtest/gtest.h> <fmt/format.h>
                          <nlohmann/json.hpp> <filesystem> <random> <regex> <thread>)
