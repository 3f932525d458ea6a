cmake_minimum_required(VERSION 3.20)
project(wheelseal VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Repairs, checks and reseals Python wheels")

option(WHEELSEAL_TESTS "Build the unit tests and their helpers" OFF)
option(WHEELSEAL_WERROR "Treat warnings as errors" OFF)
set(WHEELSEAL_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wvla
                    -Wno-missing-field-initializers
                    "$<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes;-Wstrict-prototypes>")
if(WHEELSEAL_WERROR)
  add_compile_options(-Werror)
endif()
if(WHEELSEAL_SANITIZE)
  add_compile_options(-fsanitize=${WHEELSEAL_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WHEELSEAL_SANITIZE})
endif()

include(cmake/dependencies.cmake)

# Every folder of src/ but cli/ is the library.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/(manual/)?[^/]*$")
add_library(wheelseal_core STATIC ${core_sources})
target_include_directories(wheelseal_core PUBLIC include src)
target_compile_definitions(wheelseal_core PUBLIC
  _GNU_SOURCE _FILE_OFFSET_BITS=64 WS_VERSION="${PROJECT_VERSION}"
  GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74)
target_link_libraries(wheelseal_core PUBLIC dependencies)
include(cmake/page.cmake)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(wheelseal ${cli_sources})
target_link_libraries(wheelseal PRIVATE wheelseal_core)

include(GNUInstallDirs)
if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
endif()
install(TARGETS wheelseal COMPONENT program)
include(cmake/library.cmake)
include(cmake/manual.cmake)

if(WHEELSEAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
