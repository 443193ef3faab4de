find_program(SCDOC scdoc REQUIRED)
file(GLOB interfaces ${PROJECT_SOURCE_DIR}/dbus/*.xml)

foreach(page cgjob.1 cgjobd.8 cgjob.toml.5 org.cgjob.Runner1.5)
  set(made ${CMAKE_CURRENT_BINARY_DIR}/${page})
  add_custom_command(OUTPUT ${made}
                     COMMAND cgjob-manual < man/${page}.scd > ${made}.scd
                     COMMAND ${SCDOC} < ${made}.scd > ${made}
                     DEPENDS cgjob-manual ${page}.scd ${interfaces}
                     WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
  string(REGEX MATCH "[0-9]$" section ${page})
  install(FILES ${made} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  list(APPEND pages ${made})
endforeach()

add_custom_target(man-pages ALL DEPENDS ${pages})
