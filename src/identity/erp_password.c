/*
 * erp_password.c
 *		Hashing a password as iDempiere does.
 *
 * AD_User.PasswordHashAlgorithm names one of a few methods, each with fixed
 * costs, so nothing stored in the ERP can make a hash take longer.  The loops
 * can be cancelled.  Argon2 is one call into its library, which takes about a
 * tenth of a second and 65 MB.
 */
#include "postgres.h"

#include <argon2.h>

#include "common/cryptohash.h"
#include "common/hmac.h"
#include "common/sha2.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "compat.h"

#define OLD_SHA512_ROUNDS 1000
#define SHA512_ROUNDS 310000
#define PBKDF2_ROUNDS 600000
#define PBKDF2_LENGTH 16
#define ARGON2_PASSES 2
#define ARGON2_KILOBYTES 66536 /* sic, not 65536 */
#define ARGON2_LANES 1
#define ARGON2_LENGTH 32

typedef struct Bytes
{
	const uint8 *data;
	size_t length;
} Bytes;

PG_FUNCTION_INFO_V1(aig_erp_password_hash);

static Bytes
bytes_of(const bytea *value)
{
	return (Bytes){(const uint8 *) VARDATA_ANY(value),
				   VARSIZE_ANY_EXHDR(value)};
}

/* SHA-512 of the salt and the password, and then of itself "rounds" times. */
static size_t
repeated_sha512(Bytes password, Bytes salt, int rounds, uint8 *hash)
{
	const size_t length = PG_SHA512_DIGEST_LENGTH;
	pg_cryptohash_ctx *sha = pg_cryptohash_create(PG_SHA512);
	bool ok = pg_cryptohash_init(sha) == 0 &&
			  pg_cryptohash_update(sha, salt.data, salt.length) == 0 &&
			  pg_cryptohash_update(sha, password.data, password.length) == 0 &&
			  pg_cryptohash_final(sha, hash, length) == 0;

	for (int round = 0; ok && round < rounds; round++)
	{
		CHECK_FOR_INTERRUPTS();
		ok = pg_cryptohash_init(sha) == 0 &&
			 pg_cryptohash_update(sha, hash, length) == 0 &&
			 pg_cryptohash_final(sha, hash, length) == 0;
	}
	if (!ok)
		elog(ERROR, "could not compute SHA-512: %s", pg_cryptohash_error(sha));
	pg_cryptohash_free(sha);
	return length;
}

/*
 * The first block of PBKDF2 with HMAC-SHA-256 (RFC 8018).  SCRAM's function
 * computes the same, but takes the password as a C string, and its arguments
 * differ between major versions.
 */
static size_t
pbkdf2(Bytes password, Bytes salt, uint8 *hash)
{
	static const uint8 block_number[] = {0, 0, 0, 1};
	uint8 link[PG_SHA256_DIGEST_LENGTH] = {0};
	pg_hmac_ctx *hmac = pg_hmac_create(PG_SHA256);
	bool ok = pg_hmac_init(hmac, password.data, password.length) == 0 &&
			  pg_hmac_update(hmac, salt.data, salt.length) == 0 &&
			  pg_hmac_update(hmac, block_number, sizeof(block_number)) == 0 &&
			  pg_hmac_final(hmac, link, sizeof(link)) == 0;

	memcpy(hash, link, PBKDF2_LENGTH);
	for (int round = 1; ok && round < PBKDF2_ROUNDS; round++)
	{
		CHECK_FOR_INTERRUPTS();
		ok = pg_hmac_init(hmac, password.data, password.length) == 0 &&
			 pg_hmac_update(hmac, link, sizeof(link)) == 0 &&
			 pg_hmac_final(hmac, link, sizeof(link)) == 0;
		for (int i = 0; i < PBKDF2_LENGTH; i++)
			hash[i] ^= link[i];
	}
	if (!ok)
		elog(ERROR, "could not compute PBKDF2: %s", pg_hmac_error(hmac));
	pg_hmac_free(hmac);
	return PBKDF2_LENGTH;
}

static size_t
argon2id(Bytes password, Bytes salt, uint8 *hash)
{
	int status = argon2_hash(ARGON2_PASSES, ARGON2_KILOBYTES, ARGON2_LANES,
							 password.data, password.length, salt.data,
							 salt.length, hash, ARGON2_LENGTH, NULL, 0,
							 Argon2_id, ARGON2_VERSION_13);

	if (status != ARGON2_OK)
		elog(ERROR, "could not compute Argon2: %s",
			 argon2_error_message(status));
	CHECK_FOR_INTERRUPTS();
	return ARGON2_LENGTH;
}

/*
 * erp_password_hash(password bytea, salt bytea, algorithm text) returns text:
 * the hash in hex, or NULL if we do not know the method.  The oldest method
 * has no name, and is asked for by an empty one.
 */
Datum
aig_erp_password_hash(PG_FUNCTION_ARGS)
{
	Bytes password = bytes_of(PG_GETARG_BYTEA_PP(0));
	Bytes salt = bytes_of(PG_GETARG_BYTEA_PP(1));
	const char *algorithm = text_to_cstring(PG_GETARG_TEXT_PP(2));
	uint8 hash[PG_SHA512_DIGEST_LENGTH];
	char hex[2 * sizeof(hash)];
	size_t length;

	if (algorithm[0] == '\0')
		length = repeated_sha512(password, salt, OLD_SHA512_ROUNDS, hash);
	else if (pg_strcasecmp(algorithm, "SHA-512") == 0)
		length = repeated_sha512(password, salt, SHA512_ROUNDS, hash);
	else if (pg_strcasecmp(algorithm, "PBKDF2") == 0)
		length = pbkdf2(password, salt, hash);
	else if (pg_strcasecmp(algorithm, "Argon2") == 0 &&
			 salt.length >= ARGON2_MIN_SALT_LENGTH)
		length = argon2id(password, salt, hash);
	else
		PG_RETURN_NULL();

	PG_RETURN_TEXT_P(cstring_to_text_with_len(
		hex, (int) hex_encode((const char *) hash, length, hex)));
}
