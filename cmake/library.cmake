# The shared library, its header and its pkg-config file.

set(exports ${CMAKE_CURRENT_LIST_DIR}/wheelseal.map)
add_library(wheelseal_shared SHARED src/command/wheelseal.c)
target_link_libraries(wheelseal_shared PRIVATE wheelseal_core)
target_link_options(wheelseal_shared PRIVATE LINKER:--version-script=${exports})
set_target_properties(wheelseal_shared PROPERTIES
  OUTPUT_NAME wheelseal VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${exports})

# Its paths are relative to itself, so that `cmake --install --prefix` keeps them right.
file(RELATIVE_PATH library_to_headers
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/wheelseal.pc.in wheelseal.pc @ONLY)

install(TARGETS wheelseal_shared COMPONENT library)
install(DIRECTORY include/wheelseal TYPE INCLUDE COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/wheelseal.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT library)
