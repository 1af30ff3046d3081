/* Where a fleet's Redis is. docs/fleet.md gives the forms. */
#pragma once

#include <stdint.h>
#include <sys/un.h>

struct weir_url {
	char host[256], socket[sizeof(((struct sockaddr_un *)0)->sun_path)]; /* One of the two is empty. */
	char user[256], password[1024];
	char prefix[128];
	uint32_t port, database;
	uint32_t upload; /* What a node may send in a second, in bytes. */
	char shown[300]; /* For messages. It has no secret. */
};

/* The file's first line is the password. It may be NULL. No error quotes any part of `text`. */
int weir_url_parse(struct weir_url *url, const char *text, const char *password_file);
/* Overwrites the user and the password, so that an argument does not show them to `ps`. */
void weir_url_conceal(char *text);
