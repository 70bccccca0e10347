/*
 * visible.c
 *		Text that someone else wrote, made safe to look at.
 */
#include <wchar.h>
#include <wctype.h>

#include "program/text/text.h"

#define REPLACEMENT_CHARACTER "\uFFFD"

/*
 * The text as one line, and its width if that is wanted.  What would move the
 * cursor, turn the text around or go unseen is replaced by a mark.
 */
char *
visible_text(const char *text, int *width)
{
	size_t left = strlen(text);
	char *visible = allocate(left * strlen(REPLACEMENT_CHARACTER) + 1);
	char *end = visible;
	int columns = 0;

	while (left > 0)
	{
		wchar_t character = 0;
		size_t length = mbrtowc(&character, text, left, &(mbstate_t){0});

		if (length > left)
			length = 1;
		if (wcwidth(character) > 0 || iswctype(character, wctype("combining")))
		{
			end = mempcpy(end, text, length);
			columns += wcwidth(character);
		}
		else
		{
			end =
				stpcpy(end, iswspace(character) ? " " : REPLACEMENT_CHARACTER);
			columns++;
		}
		text += length;
		left -= length;
	}
	if (width != NULL)
		*width = columns;
	return visible;
}
