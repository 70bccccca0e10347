/*
 * words.c
 *		Numbers, times and flags, as the templates need them.
 */
#include <math.h>

#include "program/console/console.h"

#define KIBIBYTE 1024.0

/* "2026-03-31T09:30:00+02:00" */
#define DATE_LENGTH 10
#define ZONE_START 19

/* 1,234,567 */
char *
put_count(double value)
{
	char *digits = format("%.0f", value);
	char *text = with_thousands(digits);

	free(digits);
	return text;
}

/* With at most one decimal. */
static char *
put_amount(double value, const char *unit)
{
	return format("%.15g %s", round(value * 10) / 10, unit);
}

char *
put_bytes(double value)
{
	static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
	size_t unit = 0;

	for (; value >= KIBIBYTE && unit + 1 < lengthof(units); unit++)
		value /= KIBIBYTE;
	return put_amount(value, units[unit]);
}

char *
put_milliseconds(double value)
{
	if (value < 1000)
		return put_amount(value < 10 ? value : round(value), "ms");
	if (value < 60 * 1000)
		return put_amount(value / 1000, "s");
	return put_amount(value / (60 * 1000), "min");
}

/* Adds nothing unless it is a number. */
void
add_in_words(cJSON *object, const char *name, const cJSON *number,
			 char *(*put)(double value))
{
	char *text = cJSON_IsNumber(number) ? put(number->valuedouble) : NULL;

	if (text != NULL)
		cJSON_AddStringToObject(object, name, text);
	free(text);
}

/*
 * Replaces a member that is a timestamp by its <time> element.  That is in the
 * database's time zone, until console.js puts it into the reader's.
 */
void
mark_up_time(cJSON *object, const char *name)
{
	const char *time = json_text(object, name);
	const char *zone;
	char *text;
	cJSON *data;

	if (time == NULL || strlen(time) < ZONE_START)
		return;
	zone = time + ZONE_START + strspn(time + ZONE_START, ".0123456789");
	text = format("%.*s %.5s %s", DATE_LENGTH, time, time + DATE_LENGTH + 1,
				  is_equal(zone, "+00:00") ? "UTC" : zone);
	data = one_argument("time", time);
	cJSON_AddStringToObject(data, "text", text);
	free(text);
	text = fill_template("<time datetime=\"{{time}}\">{{text}}</time>", data);
	cJSON_ReplaceItemInObjectCaseSensitive(object, name,
										   cJSON_CreateRaw(text));
	free(text);
	cJSON_Delete(data);
}

/* A template tests a list through a flag, or it would repeat for each item. */
void
flag_list(cJSON *data, const char *list, const char *flag)
{
	cJSON_AddBoolToObject(data, flag,
						  cJSON_GetArraySize(json_get(data, list)) > 0);
}

/* Says by flags how an audited call ended. */
void
flag_outcome(cJSON *call)
{
	const char *status = json_text(call, "status");

	cJSON_AddBoolToObject(call, "is_answered", is_equal(status, "Success"));
	cJSON_AddBoolToObject(call, "is_refused",
						  is_equal(status, "PermissionDenied"));
	cJSON_AddBoolToObject(call, "is_failed", is_equal(status, "Error"));
}
