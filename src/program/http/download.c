/*
 * download.c
 *		An export as the reply to a request.
 *
 * The file is whole before the reply begins, so the reply states its length, and
 * a client can tell a transfer that broke off.  It stays in the spool until it
 * has been sent, and slow clients must not fill the disk.
 */
#include <stdatomic.h>
#include <unistd.h>

#include "program/http/server.h"

#define MAX_SPOOLED_BYTES (1024L * 1024 * 1024)
#define BLOCK_BYTES (64L * 1024)
#define SLOWEST_BYTES_PER_SECOND (100L * 1024)

typedef struct Download
{
	FILE *file;
	long size;
} Download;

static atomic_long spooled;

/* The file, or else the refusal as the API gives it. */
Reply
reply_with_export(const Caller *caller, ToolCall *call, const char *file_name)
{
	Reply reply = {MHD_HTTP_OK};
	char *envelope;
	char *text;

	if (spooled > MAX_SPOOLED_BYTES)
	{
		cJSON_Delete(call->more);
		return reply_with(
			failure_for_now("53400", "too many exports are being downloaded",
							"Try again in a minute.", 60),
			false);
	}
	envelope = export_to_spool(caller, call);
	if (call->file == NULL)
		return reply_with(envelope, false);

	reply.download = allocate(sizeof(Download));
	*reply.download = (Download){call->file, ftell(call->file)};
	spooled += reply.download->size;

	reply_add_header(&reply, MHD_HTTP_HEADER_CONTENT_TYPE,
					 "text/csv; charset=utf-8");
	text = format("attachment; filename=\"%s\"", file_name);
	reply_add_header(&reply, MHD_HTTP_HEADER_CONTENT_DISPOSITION, text);
	free(text);
	text = describe_caveats(envelope);
	if (text != NULL)
		reply_add_header(&reply, CAVEATS_HEADER, text);
	free(text);
	free(envelope);
	return reply;
}

void
download_free(void *download)
{
	spooled -= ((Download *) download)->size;
	fclose(((Download *) download)->file);
	free(download);
}

static ssize_t
read_block(void *download, uint64_t position, char *block, size_t size)
{
	ssize_t length = pread(fileno(((Download *) download)->file), block, size,
						   (off_t) position);

	return length > 0 ? length : MHD_CONTENT_READER_END_WITH_ERROR;
}

/* The response frees the download. */
struct MHD_Response *
download_response(const HttpRequest *request, Download *download)
{
	client_allow_seconds(request->client,
						 (int) (download->size / SLOWEST_BYTES_PER_SECOND));
	return MHD_create_response_from_callback(
		download->size, BLOCK_BYTES, read_block, download, download_free);
}
