# The toolchain of scripts/release: static programs for MACHINE, from the archives in SYSROOT.

set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES MACHINE SYSROOT)
set(triplet ${MACHINE}-linux-gnu)
set(libraries ${SYSROOT}/usr/lib/${triplet})

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${MACHINE})
set(CMAKE_C_COMPILER ${triplet}-gcc)
set(CMAKE_CXX_COMPILER ${triplet}-g++)
set(CMAKE_SYSROOT ${SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(PKG_CONFIG_ARGN --static)

set(flags "-D_FORTIFY_SOURCE=2 -fstack-protector-strong -ffunction-sections -fdata-sections")
set(CMAKE_C_FLAGS_INIT ${flags})
set(CMAKE_CXX_FLAGS_INIT ${flags})
# A cross compiler would prefer its own glibc, whose source is not the one that is published.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-pie -B${libraries} -L${libraries} -Wl,--gc-sections,-z,now")
# The tests read from the map which archives are linked, to see that each has its licence.
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -Wl,-Map=link.map")
