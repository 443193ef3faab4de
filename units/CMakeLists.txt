install(CODE "set(bindir [[${CMAKE_INSTALL_BINDIR}]])
              set(libexecdir [[${CMAKE_INSTALL_LIBEXECDIR}]])
              set(datadir [[${CMAKE_INSTALL_DATADIR}]])")
install(SCRIPT install.cmake)

install(FILES cgjob.sysusers DESTINATION lib/sysusers.d RENAME cgjob.conf)
install(FILES ../dbus/org.cgjob.Runner1.Manager.xml ../dbus/org.cgjob.Runner1.Job.xml
        DESTINATION ${CMAKE_INSTALL_DATADIR}/dbus-1/interfaces)
