option(WHEELSEAL_FUZZ "Link the fuzz targets with libFuzzer; needs Clang" OFF)

# Any file in unit/ that is not a test is shared by all the programs below.
file(GLOB support CONFIGURE_DEPENDS unit/*.c)
list(FILTER support EXCLUDE REGEX "/test_[^/]*$")
add_library(support STATIC ${support})
target_include_directories(support PUBLIC .)
target_link_libraries(support PUBLIC wheelseal_core test_dependencies ${CMAKE_DL_LIBS})
# cmocka 2 deprecates assert_in_range, whose successor cmocka 1 lacks.
target_compile_options(support PUBLIC -Wno-deprecated-declarations)

# Makes a program of each file that matches `pattern`, and lists their names in `programs`.
function(add_programs pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  set(names)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE support)
    list(APPEND names ${name})
  endforeach()
  set(programs ${names} PARENT_SCOPE)
endfunction()

add_programs(unit/test_*.c)
foreach(name IN LISTS programs)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT G_SLICE=always-malloc)
endforeach()

# Each of these lets the Python tests reach one layer of the library.
add_programs(tools/*.c)

# Without libFuzzer, a fuzz target runs once on each file that it is given.
add_programs(fuzz/fuzz_*.c)
if(WHEELSEAL_FUZZ)
  target_compile_options(wheelseal_core PUBLIC -fsanitize=fuzzer-no-link)
  target_link_options(wheelseal_core PUBLIC -fsanitize=fuzzer-no-link)
endif()
foreach(name IN LISTS programs)
  if(WHEELSEAL_FUZZ)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${name} PRIVATE fuzz/replay.c)
  endif()
endforeach()
