/*
 * sign_on.h
 *		The pages of company sign-on, for the console's table of pages.
 */
#ifndef AIG_SIGN_ON_H
#define AIG_SIGN_ON_H

#include "program/console/console.h"

#define CALLBACK_PATH SIGN_IN_PATH "/callback"

extern void let_form_lead_to_provider(Visit *visit);
extern Reply show_invitation(Visit *visit);
extern Reply go_to_provider(Visit *visit);
extern Reply return_from_provider(Visit *visit);

#endif /* AIG_SIGN_ON_H */
