# A project of its own, as libFuzzer needs clang and only the parsers: see tests/fuzz/run.
cmake_minimum_required(VERSION 3.25)
project(cgjob-fuzz LANGUAGES CXX)

find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)

set(root ${PROJECT_SOURCE_DIR}/../..)
set(parsers core/calendar core/cluster core/command_template core/job_options core/job_values core/option_table
            core/queue_settings core/resources core/selector core/shell_context core/spelling wire/messages
            slurm/protocol)
list(TRANSFORM parsers REPLACE ".+" ${root}/src/\\0.cpp)
file(GLOB targets CONFIGURE_DEPENDS *.cpp)

add_executable(cgjob-fuzz ${parsers} ${targets})
set_target_properties(cgjob-fuzz PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(cgjob-fuzz PRIVATE ${sanitizers} -O1 -gline-tables-only)
target_compile_definitions(cgjob-fuzz PRIVATE _GLIBCXX_ASSERTIONS)
target_include_directories(cgjob-fuzz PRIVATE ${root}/include ${root}/tests)
target_link_options(cgjob-fuzz PRIVATE ${sanitizers})
target_link_libraries(cgjob-fuzz PRIVATE fmt::fmt tl::expected)
