# Compiles the tables of data/, and the page that `show --format html` writes, into the library.

# Defines the C string `name` as the given files of `folder`, one after the other.
function(embed_files name folder)
  set(bytes)
  foreach(file IN LISTS ARGN)
    set(path ${PROJECT_SOURCE_DIR}/${folder}/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} hex HEX)
    string(APPEND bytes "${hex}")
  endforeach()
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  set(source ${PROJECT_BINARY_DIR}/embedded/${name}.c)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT
       "const char @name@[] = \"@bytes@\";\nconst unsigned long @name@_size = sizeof @name@ - 1;\n")
  target_sources(wheelseal_core PRIVATE ${source})
endfunction()

embed_files(ws_page_body src/report/page body.html)
embed_files(ws_page_style src/report/page style.css)
embed_files(ws_page_script src/report/page common.js summary.js treemap.js layout.js graph.js main.js)
embed_files(ws_python_symbols data python-symbols.txt)
embed_files(ws_data_providers data providers.txt)
embed_files(ws_windows_dlls data windows-dlls.txt)
embed_files(ws_manylinux_symbols data/symbols manylinux.txt)
embed_files(ws_musllinux_symbols data/symbols musllinux.txt)
embed_files(ws_known_names data known-names.txt)
