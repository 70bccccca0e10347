/*
 * mcp.h
 *		The Model Context Protocol, apart from its transports.
 */
#ifndef AIG_MCP_H
#define AIG_MCP_H

#include "program/db/database.h"

#define MCP_MODERN "2026-07-28"
#define MCP_WITH_BATCHES "2025-03-26"
#define MCP_SESSION_HEADER "Mcp-Session-Id"
#define MCP_META "io.modelcontextprotocol/"

/* Clients keep a view by its URI, so that changes with the release. */
#define MCP_VIEW_URI "ui://answer/" VERSION
#define MCP_VIEW_TYPE "text/html;profile=mcp-app"

#define RPC_PARSE_ERROR (-32700)
#define RPC_INVALID_REQUEST (-32600)
#define RPC_UNKNOWN_METHOD (-32601)
#define RPC_INVALID_PARAMS (-32602)
#define RPC_INTERNAL_ERROR (-32603)
#define RPC_NO_SUCH_RESOURCE (-32002)
#define RPC_HEADER_MISMATCH (-32020)
#define RPC_UNSUPPORTED_VERSION (-32022)

/* One message, or one batch, and its answer. */
typedef struct Exchange
{
	const Caller *caller;
	const char *text; /* as the client sent it */

	/* The version that "initialize" has agreed on, or NULL. */
	const char *version;

	/* Of the request being answered. */
	const cJSON *params;
	int index; /* in the batch, or -1 */
	bool is_modern;
	cJSON *error;

	int http_status;
} Exchange;

/* mcp.c */
extern const char *mcp_known_version(const char *version);
extern const char *mcp_meta_version(const cJSON *message);
extern char *mcp_id(const cJSON *id);
extern char *mcp_cancelled_id(const cJSON *message);
extern const char *mcp_naming_key(const char *method);
extern char *mcp_new_session_id(void);
extern cJSON *mcp_fail(Exchange *exchange, int code, const char *message);
extern char *mcp_refusal(const cJSON *message, int code, const char *text);
extern char *mcp_answer(Exchange *exchange, const cJSON *message);

/* relay.c */
extern void relay_start(void);
extern char *relay_export(const char *request, FILE *file);
extern char *relay_answer(const Exchange *exchange, const cJSON *message);

/* view.c */
extern void mcp_describe_view(cJSON *meta, const char *tool, bool read_only);
extern cJSON *mcp_read_view(void);

/* features.c: each returns a result, or NULL after mcp_fail(). */
extern const char *const mcp_instructions;
extern cJSON *mcp_list_tools(Exchange *exchange);
extern cJSON *mcp_call_tool(Exchange *exchange);
extern cJSON *mcp_list_resources(Exchange *exchange);
extern cJSON *mcp_list_templates(Exchange *exchange);
extern cJSON *mcp_read_resource(Exchange *exchange);
extern cJSON *mcp_list_prompts(Exchange *exchange);
extern cJSON *mcp_get_prompt(Exchange *exchange);

#endif /* AIG_MCP_H */
