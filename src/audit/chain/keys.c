/*
 * keys.c
 *		The keys that sign audit rows and links, and derive people's keys.
 *
 * They are in a file, so that a dump or an UPDATE cannot reach them: one on
 * each line, and the last is the one in use.  A MAC is the id of its key
 * followed by an HMAC-SHA256.  To verify a restored database, put the old
 * server's lines in front; to rotate, add a line at the end.
 */
#include "postgres.h"

#include <fcntl.h>
#include <openssl/hmac.h>
#include <unistd.h>

#include "common/file_perm.h"
#include "common/sha2.h"
#include "common/string.h"
#include "storage/fd.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "audit/internal.h"

#define KEY_ID_BYTES (MAC_BYTES - PG_SHA256_DIGEST_LENGTH)
#define NEW_KEY_BYTES 32
#define MIN_KEY_LENGTH 32
#define SALT_BYTES 16

/*
 * PostgreSQL's own HMAC has OpenSSL look the algorithm up and digest the key
 * for every message, which takes longer than signing a row.  So each key keeps
 * a context of OpenSSL's, in which that is done.
 */
typedef struct Key
{
	uint8 id[KEY_ID_BYTES];
	HMAC_CTX *keyed;
	MemoryContextCallback release;
} Key;

PG_FUNCTION_INFO_V1(aig_new_key_source);
PG_FUNCTION_INFO_V1(aig_signing_key_sql);

static char *key_file;
static MemoryContext key_context;
static List *keys;

void
aig_keys_init(void)
{
	DefineCustomStringVariable(
		"ai_gateway.key_file", "File of the keys that sign the audit trail.",
		"A relative path starts at the data directory.", &key_file,
		OWN_DIRECTORY "/keys", PGC_POSTMASTER, GUC_SUPERUSER_ONLY, NULL, NULL,
		NULL);
}

static char *
to_hex(const void *bytes, size_t length)
{
	char *hex = palloc0(2 * length + 1);

	hex_encode(bytes, length, hex);
	return hex;
}

void
aig_fill_random(void *bytes, size_t length)
{
	if (!pg_strong_random(bytes, length))
		elog(ERROR, "could not generate random bytes");
}

static char *
random_hex(size_t length)
{
	char *bytes = palloc(length);

	aig_fill_random(bytes, length);
	return to_hex(bytes, length);
}

/* At server start, so that the first base backup has the key. */
void
aig_create_keys(void)
{
	char *line;
	char *draft;
	int fd;

	if (access(key_file, F_OK) == 0)
		return;

	line = psprintf("%s\n", random_hex(NEW_KEY_BYTES));
	draft = psprintf("%s.new", key_file);
	MakePGDirectory(OWN_DIRECTORY);
	fd = BasicOpenFile(draft, O_WRONLY | O_CREAT | O_TRUNC | PG_BINARY);
	if (fd < 0 || write(fd, line, strlen(line)) != (ssize_t) strlen(line))
		ereport(LOG, errcode_for_file_access(),
				errmsg("could not create key file \"%s\": %m", key_file));
	else
		durable_rename(draft, key_file, LOG);
	if (fd >= 0)
		close(fd);
}

char *
aig_hmac_hex(const char *key, const char *data, size_t length)
{
	uint8 digest[PG_SHA256_DIGEST_LENGTH];

	if (HMAC(EVP_sha256(), key, (int) strlen(key), (const uint8 *) data,
			 length, digest, NULL) == NULL)
		elog(ERROR, "could not compute an HMAC");
	return to_hex(digest, sizeof(digest));
}

static void
hmac(const Key *key, const char *prefix, size_t prefix_length,
	 const char *data, size_t length, uint8 *digest)
{
	if (!HMAC_Init_ex(key->keyed, NULL, 0, NULL, NULL) ||
		!HMAC_Update(key->keyed, (const uint8 *) prefix, prefix_length) ||
		!HMAC_Update(key->keyed, (const uint8 *) data, length) ||
		!HMAC_Final(key->keyed, digest, NULL))
		elog(ERROR, "could not compute an HMAC");
}

static void
release_key(void *key)
{
	HMAC_CTX_free(((Key *) key)->keyed);
}

/* It lasts as long as the current memory context. */
static Key *
make_key(const char *secret)
{
	Key *key = palloc0(sizeof(Key));
	uint8 digest[PG_SHA256_DIGEST_LENGTH];

	key->release = (MemoryContextCallback){.func = release_key, .arg = key};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &key->release);
	key->keyed = HMAC_CTX_new();
	if (key->keyed == NULL ||
		!HMAC_Init_ex(key->keyed, secret, (int) strlen(secret), EVP_sha256(),
					  NULL))
		elog(ERROR, "could not prepare an HMAC");
	hmac(key, "", 0, "", 0, digest);
	memcpy(key->id, digest, KEY_ID_BYTES);
	return key;
}

void
aig_read_keys(void)
{
	FILE *file = AllocateFile(key_file, "r");
	MemoryContext caller;
	List *found = NIL;
	char *line;

	if (file == NULL)
		ereport(ERROR, errcode(ERRCODE_CONFIG_FILE_ERROR),
				errmsg("could not open key file \"%s\": %m", key_file),
				errhint("Restore it from a backup."));
	if (key_context == NULL)
		key_context = AllocSetContextCreate(
			TopMemoryContext, "ai_gateway keys", ALLOCSET_SMALL_SIZES);
	keys = NIL;
	MemoryContextReset(key_context);

	caller = MemoryContextSwitchTo(key_context);
	while ((line = pg_get_line(file, NULL)) != NULL)
		if (pg_strip_crlf(line) >= MIN_KEY_LENGTH)
			found = lappend(found, make_key(line));
	MemoryContextSwitchTo(caller);
	FreeFile(file);

	if (found == NIL)
		ereport(ERROR, errcode(ERRCODE_CONFIG_FILE_ERROR),
				errmsg("key file \"%s\" holds no key", key_file),
				errhint("A key is a line of at least %d characters.",
						MIN_KEY_LENGTH));
	keys = found;
}

static const Key *
current_key(void)
{
	if (keys == NIL)
		aig_read_keys();
	return llast(keys);
}

/* The file may have gained the key since we read it. */
static const Key *
find_key(const void *id)
{
	ListCell *cell;

	for (int attempt = 0; attempt < 2; attempt++)
	{
		if (attempt > 0)
			aig_read_keys();
		foreach(cell, keys)
			if (memcmp(((Key *) lfirst(cell))->id, id, KEY_ID_BYTES) == 0)
				return lfirst(cell);
	}
	return NULL;
}

static bytea *
mac_with(const Key *key, MacPurpose purpose, const char *data, size_t length)
{
	bytea *mac = palloc(VARHDRSZ + MAC_BYTES);
	char prefix = (char) purpose;

	SET_VARSIZE(mac, VARHDRSZ + MAC_BYTES);
	memcpy(VARDATA(mac), key->id, KEY_ID_BYTES);
	hmac(key, &prefix, 1, data, length, (uint8 *) VARDATA(mac) + KEY_ID_BYTES);
	return mac;
}

bytea *
aig_mac(MacPurpose purpose, const StringInfoData *data)
{
	return mac_with(current_key(), purpose, data->data, data->len);
}

MacCheck
aig_check_mac(MacPurpose purpose, const StringInfoData *data, const bytea *mac)
{
	const Key *key;

	if (mac == NULL || VARSIZE_ANY_EXHDR(mac) != MAC_BYTES)
		return MAC_BAD;
	key = find_key(VARDATA_ANY(mac));
	if (key == NULL)
		return MAC_KEY_UNKNOWN;
	return memcmp(VARDATA(mac_with(key, purpose, data->data, data->len)),
				  VARDATA_ANY(mac), MAC_BYTES) == 0
			   ? MAC_GOOD
			   : MAC_BAD;
}

/*
 * new_key_source(): a "key source", which is the id of the current key and a
 * random salt.  A person's signing key is derived from it and the key file, so
 * a table can store the source without holding a secret.
 */
Datum
aig_new_key_source(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(
		psprintf("%s%s", to_hex(current_key()->id, KEY_ID_BYTES),
				 random_hex(SALT_BYTES))));
}

/* The signing key that is derived from a key source. */
char *
aig_signing_key(const char *source)
{
	char id[KEY_ID_BYTES];
	const Key *key = NULL;

	if (strlen(source) > 2 * KEY_ID_BYTES &&
		hex_decode(source, 2 * KEY_ID_BYTES, id) == KEY_ID_BYTES)
		key = find_key(id);
	if (key == NULL)
		ereport(
			ERROR, errcode(ERRCODE_CONFIG_FILE_ERROR),
			errmsg(
				"the key behind the person's signing key is not in the key file"),
			errhint(
				"Ask the administrator to restore the key file, or to register the person again."));
	return to_hex(
		VARDATA(mac_with(key, MAC_SIGNING_KEY, source, strlen(source))) +
			KEY_ID_BYTES,
		PG_SHA256_DIGEST_LENGTH);
}

Datum
aig_signing_key_sql(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(
		aig_signing_key(text_to_cstring(PG_GETARG_TEXT_PP(0)))));
}
