/* .dist-info/sboms/wheelseal.cdx.json (CycloneDX, PEP 770): where each bundled library came from.
 * It holds no clock, no random id and no path of the build machine. */
#pragma once

#include "loader/root.h"
#include "wheel/wheel.h"

typedef struct WsSbom WsSbom;

/* An empty one if the wheel has none. */
WsSbom *ws_sbom_read(const WsWheel *wheel, GError **error);
void ws_sbom_free(WsSbom *sbom);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsSbom, ws_sbom_free)

bool ws_sbom_has_source(const WsSbom *sbom, const char *member_name, const WsSha256 *source);

/* The members that earlier repairs added: the SBOM and those that it names. A string list. */
GPtrArray *ws_sbom_list_members(const WsWheel *wheel);

/* Adds `sources` (member name to WsObject), and forgets the members that are gone. */
bool ws_sbom_update(WsWheel *wheel, GHashTable *sources, const WsRoot *root, GError **error);
