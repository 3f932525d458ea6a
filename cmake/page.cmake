# Compiles the parts of the page that `show --format html` writes into the library.

# Defines the C string `name` as the given files of src/report/page, one after the other.
function(embed_page_files name)
  set(bytes)
  foreach(file IN LISTS ARGN)
    set(path ${PROJECT_SOURCE_DIR}/src/report/page/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} hex HEX)
    string(APPEND bytes "${hex}")
  endforeach()
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  set(source ${PROJECT_BINARY_DIR}/page/${name}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "const char @name@[] = \"@bytes@\";\n" @ONLY)
  target_sources(wheelseal_core PRIVATE ${source})
endfunction()

embed_page_files(ws_page_body body.html)
embed_page_files(ws_page_style style.css)
embed_page_files(ws_page_script common.js summary.js treemap.js layout.js graph.js main.js)
