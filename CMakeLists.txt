cmake_minimum_required(VERSION 3.25)
project(cgjob VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# Parsing headers is most of a file's compile time, so files are compiled in groups.
option(CMAKE_UNITY_BUILD "Compile several files at once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)

option(BUILD_TESTING "Build the tests" OFF)
option(CGJOB_WERROR "Treat compiler warnings as errors" OFF)
option(CGJOB_SANITIZE "Build the programs with ASan and UBSan, for tests/run --sanitize" OFF)

include(GNUInstallDirs)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections $<$<BOOL:${CGJOB_WERROR}>:-Werror>)

if(CGJOB_SANITIZE)
  # The vptr check opens a pipe, so it would fail wherever a test has used up the fds.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  # Linked statically, the two share their log, and a test may preload a library of its own.
  add_link_options(-fsanitize=address,undefined -static-libasan -static-libubsan)
endif()

add_subdirectory(src)
add_subdirectory(units)
add_subdirectory(completion)
add_subdirectory(man)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

if(CGJOB_SANITIZE)
  foreach(program cgjob cgjobd cgjob-keeper cgjob-agent cgjob-shim cgjob-top)
    target_sources(${program} PRIVATE tests/support/sanitizer_options.cpp)
  endforeach()
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
