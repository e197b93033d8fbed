/* As much of a web address as gjc's rules look at. Nothing here touches the network. */
#ifndef GJC_REGISTRY_URL_H
#define GJC_REGISTRY_URL_H

#include "registry/values.h"

enum gjc_url_verdict {
    GJC_URL_PLAIN,     /* https, with a host that the WHATWG parser only lowercases */
    GJC_URL_FORBIDDEN, /* not https, malformed, or with credentials */
    GJC_URL_UNKNOWN,   /* that parser would rewrite it, so we do not know its host */
};

typedef struct gjc_url {
    char host[256];
    uint64_t port;
    const char *rest; /* what follows the port */
    bool is_public;   /* no loopback, private, link-local or multicast literal; known for IPv6 too */
} gjc_url;

enum gjc_url_verdict gjc_url_parse(const json_t *value, gjc_url *url);

#endif
