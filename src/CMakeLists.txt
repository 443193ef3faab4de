find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd>=252)
pkg_check_modules(glib REQUIRED glib-2.0>=2.72)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(toml REQUIRED tomlplusplus)
pkg_check_modules(ncurses REQUIRED ncursesw)

# The build tree has the layout of an installation, so that the programs find each other in both.
file(RELATIVE_PATH keeper_folder_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/cgjob)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

function(add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(cgjob_${name} STATIC ${sources})
  target_link_libraries(cgjob_${name} ${ARGN})
  if(name STREQUAL core)
    target_precompile_headers(cgjob_core PRIVATE <algorithm> <chrono> <functional> <map> <memory> <optional> <set>
                              <span> <string> <variant> <vector> <fmt/format.h> <tl/expected.hpp>)
  else()
    target_precompile_headers(cgjob_${name} REUSE_FROM cgjob_core)
  endif()
endfunction()

# Loading shared libraries is most of the time that a command takes, so what can be is linked in.
find_library(glib_library NAMES libglib-2.0.a glib-2.0 HINTS ${glib_LIBRARY_DIRS} REQUIRED)
add_library(glib INTERFACE)
target_include_directories(glib SYSTEM INTERFACE ${glib_INCLUDE_DIRS})
target_link_libraries(glib INTERFACE ${glib_library})

# Unlike GNU ld, it drops a library that only unused code needs, such as libm.
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld CGJOB_LINK_WITH_LLD)

function(add_program name layer)
  add_executable(${name} ${layer}/main.cpp)
  target_link_libraries(${name} PRIVATE cgjob_${layer})
  target_link_options(${name} PRIVATE LINKER:--gc-sections,--as-needed -static-libstdc++ -static-libgcc
                      $<$<BOOL:${CGJOB_LINK_WITH_LLD}>:-fuse-ld=lld>)
endfunction()

add_layer(core PUBLIC fmt::fmt-header-only tl::expected)
target_include_directories(cgjob_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cgjob_core PUBLIC CGJOB_VERSION="${PROJECT_VERSION}"
                           CGJOB_KEEPER_FROM_BIN="${keeper_folder_from_bin}/cgjob-keeper")

add_layer(sys PUBLIC cgjob_core PkgConfig::systemd glib)
add_layer(api PUBLIC cgjob_sys)
add_layer(wire PUBLIC cgjob_sys)
add_layer(store PUBLIC cgjob_sys PkgConfig::sqlite)
add_layer(slurm PUBLIC cgjob_wire)
add_layer(config PUBLIC cgjob_sys)
target_include_directories(cgjob_config SYSTEM PUBLIC ${toml_INCLUDE_DIRS})
target_compile_definitions(cgjob_config PUBLIC TOML_ENABLE_FORMATTERS=0)
add_layer(daemon PUBLIC cgjob_api cgjob_config cgjob_store cgjob_slurm)
add_layer(keeper PUBLIC cgjob_wire Threads::Threads)
add_layer(agent PUBLIC cgjob_slurm)
add_layer(shim PUBLIC cgjob_slurm cgjob_keeper)
add_layer(cli PUBLIC cgjob_api cgjob_config PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# A program of its own, so that no other verb loads ncurses.
add_layer(top PUBLIC cgjob_cli PRIVATE ${ncurses_LINK_LIBRARIES})
target_include_directories(cgjob_top SYSTEM PRIVATE ${ncurses_INCLUDE_DIRS})
add_layer(manual PUBLIC cgjob_cli)

add_program(cgjobd daemon)
add_program(cgjob-keeper keeper)
add_program(cgjob-agent agent)
add_program(cgjob-shim shim)
add_program(cgjob cli)
add_program(cgjob-manual manual)
add_program(cgjob-top top)
set_target_properties(cgjob-keeper cgjob-agent cgjob-shim cgjob-top PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${keeper_folder_from_bin})

install(TARGETS cgjob cgjobd)
install(TARGETS cgjob-keeper cgjob-agent cgjob-shim cgjob-top DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/cgjob)
