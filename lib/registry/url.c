#include "registry/url.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* Only four decimal numbers with no leading zeros are left as they are. */
static enum gjc_url_verdict classify_ipv4(gjc_url *url)
{
    uint64_t octets[4];
    const char *next = url->host;
    for (size_t i = 0; i < GJC_COUNT(octets); i++) {
        const size_t length = strspn(next, DIGITS);
        if (!gjc_text_to_uint64(next, length, &octets[i]) || octets[i] > 255 ||
            (length > 1 && *next == '0') || next[length] != (i < 3 ? '.' : '\0'))
            return GJC_URL_UNKNOWN;
        next += length + 1;
    }
    const uint64_t a = octets[0];
    const uint64_t b = octets[1];
    url->is_public = a != 0 && a != 10 && a != 127 && a < 224 && !(a == 172 && b >= 16 && b <= 31) &&
                     !(a == 192 && b == 168) && !(a == 169 && b == 254);
    return GJC_URL_PLAIN;
}

static enum gjc_url_verdict classify_host(gjc_url *url)
{
    const char *host = url->host;
    size_t length = strlen(host);
    if (host[0] == '[') {
        /* Global unicast is 2000::/3. */
        url->is_public = (host[1] == '2' || host[1] == '3') && strspn(host + 1, DIGITS "abcdef") == 4 &&
                         strcmp(host + 1 + strspn(host + 1, DIGITS "abcdef:"), "]") == 0;
        return GJC_URL_UNKNOWN;
    }
    if (strspn(host, LETTERS DIGITS "._-") != length)
        return GJC_URL_UNKNOWN;
    while (length > 0 && host[length - 1] == '.')
        length--;
    size_t last = length;
    while (last > 0 && host[last - 1] != '.')
        last--;
    if (strspn(host + last, DIGITS) == length - last || gjc_text_starts_with(host + last, "0x"))
        return classify_ipv4(url);
    url->is_public = length - last != strlen("localhost") || !gjc_text_starts_with(host + last, "localhost");
    /* Punycode is checked, and may be rejected. */
    return strstr(host, "xn--") ? GJC_URL_UNKNOWN : GJC_URL_PLAIN;
}

enum gjc_url_verdict gjc_url_parse(const json_t *value, gjc_url *url)
{
    *url = (gjc_url){.port = 443};
    const char *text = gjc_json_as_text(value);
    if (!text || (*text && (unsigned char)*text <= ' ') || strpbrk(text, "\t\n\r"))
        return GJC_URL_UNKNOWN;
    if (!gjc_text_starts_with_any_case(text, "https://"))
        return gjc_text_starts_with_any_case(text, "https:") ? GJC_URL_UNKNOWN : GJC_URL_FORBIDDEN;

    const char *authority = text + strlen("https://");
    const size_t length = strcspn(authority, "/?#\\");
    url->rest = authority + length;
    const char *at = memchr(authority, '@', length);
    if (at)
        return at == authority || (at == authority + 1 && *authority == ':') ? GJC_URL_UNKNOWN
                                                                             : GJC_URL_FORBIDDEN;
    const char *bracket = memchr(authority, ']', length);
    const char *after = bracket ? bracket : authority;
    const char *colon = memchr(after, ':', (size_t)(url->rest - after));
    const size_t host_length = colon ? (size_t)(colon - authority) : length;
    if (host_length == 0 || host_length >= sizeof url->host ||
        (colon && !gjc_text_to_uint64(colon + 1, length - host_length - 1, &url->port)))
        return *authority ? GJC_URL_UNKNOWN : GJC_URL_FORBIDDEN;
    if (url->port > UINT16_MAX)
        return GJC_URL_FORBIDDEN;
    for (size_t i = 0; i < host_length; i++)
        url->host[i] = gjc_ascii_lower(authority[i]);
    return classify_host(url);
}
