/* .dist-info/sboms/wheelseal.cdx.json (CycloneDX, PEP 770): where each bundled library came from.
 * It holds no clock, no random id and no path of the build machine. */
#pragma once

#include "base/json.h"
#include "change/plan.h"
#include "platform/loader/sysroot.h"
#include "wheel/wheel.h"

/* An object of the components, each under its "bom-ref", which is its member's name. */
typedef json_t WsSbom;

/* What a later repair must know of a bundled library, and cannot tell from the file. */
typedef enum {
    WS_SBOM_ALIAS,     /* a name that it had, or was needed by */
    WS_SBOM_UNMATCHED, /* a pattern that was not meant for it, though its hashed name matches */
} WsSbomNote;

/* An empty one if the wheel has none. */
WsSbom *ws_sbom_read(const WsWheel *wheel, GError **error);

/* The members that earlier repairs added: the SBOM and those that it names. A string list. */
GPtrArray *ws_sbom_list_members(const WsWheel *wheel);

/* In these five, `member_name` may be NULL. The last two lend their strings. */
bool ws_sbom_lists(const WsSbom *sbom, const char *member_name);
bool ws_sbom_is_from_wheel(const WsSbom *sbom, const char *member_name);
bool ws_sbom_has_source(const WsSbom *sbom, const char *member_name, const WsSha256 *source);
const char *ws_sbom_source_name(const WsSbom *sbom, const char *member_name);
GPtrArray *ws_sbom_notes(const WsSbom *sbom, const char *member_name, WsSbomNote note);

/* Appends to `plan` what brings the SBOM into line with `operations`, which have been carried out.
 * `root` may be NULL unless one of them bundles a library. */
bool ws_sbom_plan(const WsWheel *wheel, const GPtrArray *operations, const WsSysroot *root,
                  WsPlan *plan, GError **error);
