/* Which member a name of --add stands for. wheelseal moves and renames members, and the same
 * options must find them again in its output. */
#pragma once

#include "wheel/wheel.h"

typedef struct {
    const WsWheel *wheel;
    char *project;     /* normalised */
    char *data_folder; /* "demo-1.0.data", or NULL unless the wheel has just one */
} WsPlaces;

WsPlaces ws_places_of(const WsWheel *wheel);
void ws_places_clear(WsPlaces *places);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsPlaces, ws_places_clear)

/* The project's .dist-info and .data are the wheel's, whatever version is typed, and a file of
 * .data/purelib is at the root once it has moved there. */
char *ws_places_resolve(const WsPlaces *places, const char *name);

/* If the member of this name is a launcher, the program that it starts; else NULL. */
WsMember *ws_find_launched(const WsWheel *wheel, const char *name);
