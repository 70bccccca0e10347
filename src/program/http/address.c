/*
 * address.c
 *		The client's address, which limits are counted against and the audit
 *		records.
 *
 * Each proxy appends to X-Forwarded-For the address that called it, and the
 * client may have written anything before that.  So the list is read from its
 * end, and only for as long as the caller is a proxy named by --trust-proxy.
 */
#include <arpa/inet.h>
#include <strings.h>

#include "program/http/server.h"

#define IPV4_OFFSET 12

static struct in6_addr proxies[MAX_ALLOWED_NAMES];

/* IPv4 addresses are kept mapped into IPv6. */
static struct in6_addr
map_ipv4(struct in_addr address)
{
	struct in6_addr mapped = {.s6_addr = {[10] = 0xff, 0xff}};

	memcpy(mapped.s6_addr + IPV4_OFFSET, &address, sizeof(address));
	return mapped;
}

/* It may have blanks around it, and a port.  Sets nothing if it fails. */
static bool
read_address(const char *text, struct in6_addr *address)
{
	char bare[INET6_ADDRSTRLEN + 1];
	const char *ends;
	struct in_addr ipv4;

	text += strspn(text, " \t");
	ends = *text == '['								 ? "]"
		   : strchr(text, ':') == strrchr(text, ':') ? ": \t"
													 : " \t";
	text += *text == '[';
	snprintf(bare, sizeof(bare), "%.*s", (int) strcspn(text, ends), text);
	if (inet_pton(AF_INET, bare, &ipv4) != 1)
		return inet_pton(AF_INET6, bare, address) == 1;
	*address = map_ipv4(ipv4);
	return true;
}

void
check_proxies(void)
{
	for (int i = 0; i < options.proxies.count; i++)
		if (!read_address(options.proxies.names[i], &proxies[i]))
			die("--trust-proxy takes one IP address, such as 127.0.0.1, not \"%s\"",
				options.proxies.names[i]);
}

static bool
is_proxy(const struct in6_addr *address)
{
	for (int i = 0; i < options.proxies.count; i++)
		if (IN6_ARE_ADDR_EQUAL(address, &proxies[i]))
			return true;
	return false;
}

/* Some proxies add a header of their own rather than append to the list. */
static enum MHD_Result
join_forwarded(void *context, enum MHD_ValueKind kind, const char *name,
			   const char *value)
{
	char **list = context;

	if (strcasecmp(name, "X-Forwarded-For") == 0)
	{
		char *longer = format("%s,%s", *list ? *list : "", value);

		free(*list);
		*list = longer;
	}
	return MHD_YES;
}

static struct in6_addr
peer_address(struct MHD_Connection *connection)
{
	const struct sockaddr *peer =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
			->client_addr;

	return peer->sa_family == AF_INET6
			   ? ((const struct sockaddr_in6 *) peer)->sin6_addr
			   : map_ipv4(((const struct sockaddr_in *) peer)->sin_addr);
}

void
find_client_address(HttpRequest *request)
{
	struct in6_addr address = peer_address(request->connection);
	char *list = NULL;
	char *comma;

	if (is_proxy(&address))
		MHD_get_connection_values(request->connection, MHD_HEADER_KIND,
								  join_forwarded, &list);
	while (list != NULL && is_proxy(&address) &&
		   (comma = strrchr(list, ',')) != NULL &&
		   read_address(comma + 1, &address))
		*comma = '\0';
	free(list);

	if (IN6_IS_ADDR_V4MAPPED(&address))
		inet_ntop(AF_INET, address.s6_addr + IPV4_OFFSET, request->address,
				  sizeof(request->address));
	else
		inet_ntop(AF_INET6, &address, request->address,
				  sizeof(request->address));
}

const char *
client_address(const HttpRequest *request)
{
	return request->address;
}

/* One IPv6 client commonly has a whole /64 network to choose from. */
static uint64_t
hash_address(struct in6_addr address)
{
	return hash_bytes(HASH_START, &address,
					  IN6_IS_ADDR_V4MAPPED(&address) ? sizeof(address)
													 : 64 / 8);
}

uint64_t
hash_client_address(const HttpRequest *request)
{
	struct in6_addr address = {0};

	read_address(request->address, &address);
	return hash_address(address);
}

/* Of the connection's other end, which may be a proxy. */
uint64_t
hash_peer_address(struct MHD_Connection *connection)
{
	return hash_address(peer_address(connection));
}
