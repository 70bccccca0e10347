/*
 * blank.h
 *		Blanking the credentials in a text that is bound for the server log.
 */
#ifndef AIG_BLANK_H
#define AIG_BLANK_H

/*
 * A text, and a copy of it in which bytes are blanked by setting them to zero.
 * The two stay aligned until aig_finish_blanking().
 */
typedef struct Blanking
{
	const char *original;
	char *copy;
	size_t length;
} Blanking;

extern void aig_blank(Blanking *text, const char *from, const char *to);
extern char *aig_finish_blanking(Blanking *text);

extern bool aig_names_password_function(const char *sql);
extern bool aig_blank_passwords(Blanking *sql);
extern void aig_blank_strings(Blanking *sql);

extern bool aig_names_tool(const char *sql);
extern void aig_blank_tokens(Blanking *text);

#endif /* AIG_BLANK_H */
