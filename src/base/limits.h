/* What wheelseal refuses to process. Each is far above any published wheel, and is stated in
 * docs/guarantees.md. */
#pragma once

#include <glib.h>

#define WS_UNSET G_MAXUINT64 /* of a number or a limit that the user may give */

#define WS_KIB G_GUINT64_CONSTANT(1024)
#define WS_MIB (1024 * WS_KIB)
#define WS_GIB (1024 * WS_MIB)

#define WS_MAX_MEMBERS 1000000
#define WS_MAX_COLLIDING_NAMES 256 /* see archive/writer.c */
#define WS_MAX_NAME_BYTES 4096
#define WS_MAX_DIRECTORY_BYTES (256 * WS_MIB)   /* the ZIP central directory, and RECORD */
#define WS_MAX_METADATA_BYTES (16 * WS_MIB)     /* each other text file that is parsed */
#define WS_MAX_HEADER_FIELDS 50000              /* in METADATA or WHEEL */
#define WS_MAX_PARSED_VALUE_BYTES (16 * WS_KIB) /* of a field with a grammar, such as a version */
#define WS_MAX_PARSED_BYTES WS_MIB              /* all such values of one file */
#define WS_MAX_UNPACKED_BYTES (64 * WS_GIB)
#define WS_MAX_BINARY_TABLE_BYTES (512 * WS_MIB)
#define WS_MAX_BINARY_SYMBOLS 4000000
#define WS_MAX_BINARY_LIST_ITEMS 4096         /* needs, versions or search path entries of a file */
#define WS_MAX_BINARY_NAME_BYTES (4 * WS_KIB) /* of a library or a version */
#define WS_MAX_SEARCH_PATH_BYTES (256 * WS_KIB)
#define WS_MAX_BINARY_OVERLAP 4 /* its names, sections or segments, over its size */
#define WS_MAX_BINARY_FACTS_BYTES (512 * WS_MIB) /* the weight of all binaries of one wheel */
#define WS_MAX_ARCHIVED_OBJECTS 250000           /* in one static library */
#define WS_MAX_GPU_ENTRIES 250000                /* in a wheel whose GPU code is rewritten */
#define WS_MAX_EXCHANGED_LIBRARIES 2000 /* which --bundle-from and --unbundle compare in pairs */
#define WS_MAX_DEPENDENCY_DEPTH 256
#define WS_MAX_LOADER_STEPS 4000000 /* see platform/loader/map.c */

/* Beyond these, binary/cpu follows code no further. */
#define WS_MAX_CODE_STEPS 50000000 /* for a wheel: about one for each instruction */
#define WS_MAX_CODE_BLOCKS 100000  /* in the functions of one chain of calls */
#define WS_MAX_CODE_POINTERS G_GUINT64_CONSTANT(4000000) /* of a file; as many functions */
#define WS_MAX_CODE_SEGMENTS 16
