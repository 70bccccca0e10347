/*
 * encoding.c
 *		Base64url, and JSON inside it, in which tokens and our cookie travel.
 */
#include <jose/b64.h>

#include "program/signin/provider.h"

char *
to_base64url(const void *bytes, size_t length)
{
	size_t size = jose_b64_enc_buf(bytes, length, NULL, 0);
	char *text = allocate(size + 1);

	jose_b64_enc_buf(bytes, length, text, size);
	return text;
}

/* NULL unless the text, which may be NULL, encodes a JSON object. */
cJSON *
json_from_base64url(const char *text)
{
	size_t size;
	char *bytes;
	const char *problem;
	cJSON *json = NULL;

	if (text == NULL)
		return NULL;
	size = strlen(text);
	bytes = allocate(size + 1);
	size = jose_b64_dec_buf(text, size, bytes, size);
	if (size != SIZE_MAX)
		json = json_parse(bytes, size, &problem);
	free(bytes);
	if (cJSON_IsObject(json))
		return json;
	cJSON_Delete(json);
	return NULL;
}

/* Whether it is an array, and the string is among its elements. */
bool
json_lists(const cJSON *array, const char *text)
{
	const cJSON *element;

	if (!cJSON_IsArray(array))
		return false;
	cJSON_ArrayForEach(element, array)
	{
		if (is_equal(cJSON_GetStringValue(element), text))
			return true;
	}
	return false;
}
