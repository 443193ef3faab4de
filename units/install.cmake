# Runs at install time, as `cmake --install --prefix` changes both what the units say and where they go.
cmake_policy(VERSION 3.25)

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
foreach(folder bindir libexecdir datadir)
  cmake_path(ABSOLUTE_PATH ${folder} BASE_DIRECTORY "${prefix}")
endforeach()

function(install_units instance destination wanted_by keeper_after sandbox)
  # In a unit, % begins a specifier.
  string(REPLACE % %% bindir "${bindir}")
  string(REPLACE % %% libexecdir "${libexecdir}")
  foreach(unit cgjob.service cgjob-keeper.service cgjob.slice)
    set(installed "${destination}/${unit}")
    message(STATUS "Installing: $ENV{DESTDIR}${installed}")
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${unit}.in" "$ENV{DESTDIR}${installed}"
                   @ONLY NO_SOURCE_PERMISSIONS)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${installed}")
  endforeach()
  return(PROPAGATE CMAKE_INSTALL_MANIFEST_FILES)
endfunction()

# systemd reads lib/systemd/user under /usr and /usr/local, and only share/systemd/user under ~/.local.
set(user_units "${datadir}/systemd/user")
if(prefix MATCHES "^/usr(/local)?$")
  set(user_units "${prefix}/lib/systemd/user")
endif()

# A user manager cannot apply the sandbox, and a user's daemon has no privilege to lose.
file(READ "${CMAKE_CURRENT_LIST_DIR}/cgjob.service.sandbox" system_sandbox)
install_units(system "${prefix}/lib/systemd/system" multi-user.target
              "dbus.service network.target remote-fs.target" "\n${system_sandbox}")
install_units(user "${user_units}" default.target dbus.service "")

# The system bus reads policies under /usr and /etc alone.
set(bus_policies "${datadir}/dbus-1/system.d")
if(prefix STREQUAL "/usr/local")
  set(bus_policies /etc/dbus-1/system.d)
endif()
file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/../dbus/org.cgjob.Runner1.conf" DESTINATION "${bus_policies}")
