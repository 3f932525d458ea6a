/* ELF records of any class and byte order, to and from the host's 64-bit structures. */
#pragma once

#include "base/content.h"
#include "base/cursor.h"

#include <elf.h>

typedef struct {
    bool is_64;
    bool big_endian;
} WsElfFormat;

typedef enum {
    WS_ELF_HEADER,  /* Elf64_Ehdr */
    WS_ELF_SEGMENT, /* Elf64_Phdr */
    WS_ELF_SECTION, /* Elf64_Shdr */
    WS_ELF_DYNAMIC, /* Elf64_Dyn */
    WS_ELF_SYMBOL,  /* Elf64_Sym */
    WS_ELF_HALF,    /* guint16 */
    WS_ELF_WORD,    /* guint32 */
} WsElfRecord;

/* In the file. */
guint64 ws_elf_record_size(WsElfFormat format, WsElfRecord record);

GArray *ws_elf_read_records(const WsContent *content, WsElfFormat format, WsElfRecord record,
                            guint64 offset, guint64 count, GError **error);

void ws_elf_append_records(GByteArray *bytes, WsElfFormat format, WsElfRecord record,
                           const void *records, guint count);

/* As ws_content_dup(), within the limit on the size of a table. */
void *ws_elf_read_bytes(const WsContent *content, guint64 offset, guint64 size, GError **error);
