/* Libraries' names, and what a name tells. */
#pragma once

#include "binary/binary.h"

#define WS_HASH_DIGITS 8

bool ws_library_is_dll(const char *file_name);

/* "libfoo-1a2b3c4d.so.1.2" is "libfoo". So are "libfoo.1.dylib", "Foo64_1.dll" and "libfoo-1.dll",
 * so that one pattern serves every system. */
char *ws_library_stem(const char *file_name);

/* "libfoo-1a2b3c4d.so.1.2" is "libfoo.so.1.2". */
char *ws_library_unhashed(const char *file_name);
bool ws_library_is_hashed(const char *file_name);

/* Does the LIB pattern match this name or its stem? */
bool ws_library_matches(const char *glob, const char *name);

/* The first of `globs` that matches the name or, if `binary` is given, its SONAME; or NULL. */
const char *ws_library_match(const GPtrArray *globs, const char *name, const WsBinary *binary);

bool ws_library_is_python(const char *name);
bool ws_library_is_openmp(const char *name);
bool ws_library_is_gpu_driver(const char *name);
bool ws_library_is_cuda_toolkit(const char *name);

/* Must it match the kernel, drivers or hardware of the machine that it runs on? */
bool ws_library_must_match_host(const char *name);

/* Of the libraries that the policies allow: one that a process can have only once, and one that it
 * can have twice without harm. */
bool ws_library_is_c_runtime(const char *name);
bool ws_library_is_self_contained(const char *name);

/* A library that the manylinux tags promise and that is never installed without this one; or NULL.
 */
const char *ws_library_promised_user(const char *name);

/* NVIDIA's or AMD's own, whose GPU targets are not the wheel's choice. */
bool ws_library_is_gpu_vendor(const char *name);
bool ws_binary_is_from_gpu_vendor(const WsBinary *binary, const char *file_name);

/* "GNU", "LLVM", "Intel" or "Microsoft" if the file is an OpenMP runtime; else NULL. Its symbols
 * tell, but a DLL may export by number, so there the name does. */
const char *ws_library_openmp_runtime(WsBinary *binary, const char *path);

/* Patterns for the libraries that this one opens with dlopen(), as a string list. */
GPtrArray *ws_library_dlopen_targets(const char *soname);

/* A pattern for all the libraries that must go wherever this one goes, or NULL. */
char *ws_library_family(const char *soname);
