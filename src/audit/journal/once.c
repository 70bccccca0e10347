/*
 * once.c
 *		Remembering for some minutes that something has been used.
 *
 * A signature may be used only once.  That it has been must outlast a rollback
 * and a restart, so it is kept as an empty file beside the journal.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "audit/internal.h"

static char *
path_of(const char *name)
{
	return psprintf("%s/used/%s", aig_journal_root, name);
}

bool
aig_was_used(const char *name)
{
	return access(path_of(name), F_OK) == 0;
}

/* Marks "name" as used; false if it was already.  It becomes a file name. */
bool
aig_first_use(const char *name)
{
	int fd = aig_journal_create(path_of(name), O_WRONLY | O_EXCL);

	if (fd < 0 && errno == EEXIST)
		return false;
	if (fd < 0)
		aig_journal_failed();
	close(fd);
	return true;
}

void
aig_forget_old_uses(void)
{
	time_t long_ago = time(NULL) - AIG_ONCE_MEMORY_SECONDS;
	ListCell *cell;

	if (!aig_can_list_journal(path_of("")))
		return;
	foreach(cell, aig_list_directory(path_of("")))
	{
		char *path = path_of(strVal(lfirst(cell)));
		struct stat status;

		if (stat(path, &status) == 0 && status.st_mtime < long_ago)
			unlink(path);
	}
}
