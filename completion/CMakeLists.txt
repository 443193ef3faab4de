install(FILES cgjob.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME cgjob)
install(FILES cgjob.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES cgjob.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _cgjob)
