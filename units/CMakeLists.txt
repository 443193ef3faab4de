set(bindir ${CMAKE_INSTALL_FULL_BINDIR})
set(libexecdir ${CMAKE_INSTALL_FULL_LIBEXECDIR})

function(install_units instance destination wanted_by keeper_after sandbox)
  foreach(unit cgjob.service cgjob-keeper.service cgjob.slice)
    configure_file(${unit}.in ${instance}/${unit} @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${instance}/${unit} DESTINATION ${destination})
  endforeach()
endfunction()

# systemd reads lib/systemd/user under /usr and /usr/local, and only share/systemd/user under ~/.local.
# The system bus reads policies under /usr and /etc alone.
set(user_units ${CMAKE_INSTALL_DATADIR}/systemd/user)
set(bus_policies ${CMAKE_INSTALL_DATADIR}/dbus-1/system.d)
if(CMAKE_INSTALL_PREFIX MATCHES "^/usr(/local)?/?$")
  set(user_units lib/systemd/user)
endif()
if(CMAKE_INSTALL_PREFIX MATCHES "^/usr/local/?$")
  set(bus_policies /etc/dbus-1/system.d)
endif()

# A user manager cannot apply the sandbox, and a user's daemon has no privilege to lose.
file(READ cgjob.service.sandbox system_sandbox)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cgjob.service.sandbox)

install_units(system lib/systemd/system multi-user.target "dbus.service network.target remote-fs.target"
              "\n${system_sandbox}")
install_units(user ${user_units} default.target dbus.service "")

install(FILES cgjob.sysusers DESTINATION lib/sysusers.d RENAME cgjob.conf)
install(FILES ../dbus/org.cgjob.Runner1.conf DESTINATION ${bus_policies})
install(FILES ../dbus/org.cgjob.Runner1.Manager.xml ../dbus/org.cgjob.Runner1.Job.xml
        DESTINATION ${CMAKE_INSTALL_DATADIR}/dbus-1/interfaces)
