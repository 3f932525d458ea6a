# The man page and the shells' completions, which a small program writes from the option table.

file(GLOB manual_sources CONFIGURE_DEPENDS src/cli/manual/*.c)
add_executable(wheelseal-manual ${manual_sources})
target_link_libraries(wheelseal-manual PRIVATE wheelseal_core)

function(add_manual form file destination)
  set(output ${PROJECT_BINARY_DIR}/manual/${file})
  add_custom_command(OUTPUT ${output} COMMAND wheelseal-manual ${form} ${output}
                     DEPENDS wheelseal-manual VERBATIM)
  add_custom_target(manual-${form} ALL DEPENDS ${output})
  install(FILES ${output} DESTINATION ${destination} COMPONENT manual)
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
add_manual(man wheelseal.1 ${CMAKE_INSTALL_MANDIR}/man1)
add_manual(bash wheelseal ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
add_manual(zsh _wheelseal ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# Not built by default, since it writes to the source tree.
add_custom_target(docs-options COMMAND wheelseal-manual markdown docs/commands.md
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
