/*
 * answer.c
 *		The page of an answer: the question from the audit, and today's rows.
 *
 * schema/people/answers.sql has the model.  The page holds the result twice: as
 * a plain table, and as JSON, from which answer.js makes the table that sorts.
 */
#include "program/console/console.h"

EMBED_TEXT(answer_html, "src/program/console/templates/answer.html");

/* An ordinary call with the browser's token, on a borrowed connection. */
static char *
call_for_visitor(const Caller *caller, ToolCall *call)
{
	const Visit *visit = caller->context;
	const HttpRequest *request = visit->request;
	const cJSON *person = json_get(json_get(visit->home, "person"), "id");
	Claim claim = {FOR_PERSON, person->valueint, NULL, client_has_left,
				   request->client};
	Caller linked = {.has_cancelled = client_has_left,
					 .context = request->client};
	char *envelope = pool_take(&claim, &linked.link);
	char *credentials;

	if (envelope != NULL)
		return envelope;
	credentials = format("%s %s", visit->token, client_address(request));
	linked.signature = credentials;
	envelope = call_tool(&linked, call);
	pool_return(linked.link);
	free(credentials);
	return envelope;
}

static Caller
caller_of(Visit *visit)
{
	return (Caller){.call_for_person = call_for_visitor, .context = visit};
}

static cJSON *
find_question(const Visit *visit)
{
	return call_as_visitor(visit, "portal_answer",
						   one_argument("audit_id", visit->part));
}

static ToolCall
repetition_of(const cJSON *question)
{
	return (ToolCall){json_text(question, "tool"),
					  json_text(question, "arguments"), "{}"};
}

static cJSON *
ask_again(Visit *visit, const cJSON *question)
{
	Caller caller = caller_of(visit);
	ToolCall call = repetition_of(question);
	char *envelope = call_tool(&caller, &call);
	cJSON *result = json_parse_exactly(envelope);

	free(envelope);
	if (result != NULL)
		return result;
	envelope = failure("54000", "a value is nested too deeply to be shown",
					   "Ask for it as text.");
	result = cJSON_Parse(envelope);
	free(envelope);
	return result;
}

/* Gives each key column the start of its links into the ERP. */
static void
add_links(cJSON *columns, const cJSON *links)
{
	cJSON *column;

	cJSON_ArrayForEach(column, columns)
	{
		/* Unlike json_get(), this ignores letter case. */
		const char *url = cJSON_GetStringValue(
			cJSON_GetObjectItem(links, json_text(column, "name")));

		if (url != NULL)
			cJSON_AddStringToObject(column, "url", url);
	}
}

static cJSON *
describe_cell(const cJSON *value, const cJSON *column)
{
	cJSON *cell = cJSON_CreateObject();
	char *text = cJSON_IsString(value) ? format("%s", value->valuestring)
				 : cJSON_IsNull(value) ? NULL
									   : cJSON_PrintUnformatted(value);

	cJSON_AddStringToObject(cell, "text", text ? text : "");
	cJSON_AddBoolToObject(cell, "is_number", cJSON_IsRaw(value));
	if (cJSON_IsRaw(value) && json_text(column, "url") != NULL)
		cJSON_AddStringToObject(cell, "url", json_text(column, "url"));
	free(text);
	return cell;
}

static void
add_table(cJSON *data, const cJSON *result)
{
	const cJSON *columns = json_get(result, "columns");
	cJSON *lines = cJSON_AddArrayToObject(data, "lines");
	const cJSON *row;

	cJSON_ArrayForEach(row, json_get(result, "rows"))
	{
		cJSON *line = cJSON_CreateObject();
		cJSON *cells = cJSON_AddArrayToObject(line, "cells");
		cJSON *column = columns->child;

		for (const cJSON *value = row->child; value && column;
			 value = value->next, column = column->next)
		{
			cJSON_AddItemToArray(cells, describe_cell(value, column));
			if (cJSON_IsRaw(value) && json_get(column, "is_numeric") == NULL)
				cJSON_AddTrueToObject(column, "is_numeric");
		}
		cJSON_AddItemToArray(lines, line);
	}
	flag_list(data, "lines", "has_rows");
}

/* The members of an object, as a list for a template. */
static void
add_members(cJSON *data, const char *name, const cJSON *object)
{
	cJSON *list = cJSON_AddArrayToObject(data, name);
	const cJSON *member;

	cJSON_ArrayForEach(member, object)
	{
		cJSON *item = describe_cell(member, NULL);

		cJSON_AddStringToObject(item, "name", member->string);
		cJSON_AddItemToArray(list, item);
	}
}

/* An array of strings, as one. */
static void
add_joined(cJSON *data, const char *name, const cJSON *array)
{
	char *text = format("%s", "");
	const cJSON *item;

	cJSON_ArrayForEach(item, array)
	{
		char *longer =
			format("%s%s%s", text, *text ? ", " : "", item->valuestring);

		free(text);
		text = longer;
	}
	cJSON_AddStringToObject(data, name, text);
	free(text);
}

/* The gate's own note tells a model how to ask for the rest. */
static void
reword_truncation(cJSON *result)
{
	if (cJSON_IsTrue(json_get(result, "truncated")))
		cJSON_ReplaceItemInObject(
			result, "note",
			cJSON_CreateString(
				"There are more rows, or longer values, than these. Download the file, or ask a narrower question."));
}

/* Takes the result. */
static void
add_result(cJSON *data, cJSON *result)
{
	char *json;

	reword_truncation(result);
	add_links(json_get(result, "columns"), json_get(data, "links"));
	json = cJSON_PrintUnformatted(result);
	cJSON_AddStringToObject(data, "json", json);
	free(json);

	add_table(data, result);
	add_members(data, "meanings", json_get(result, "definitions"));
	add_members(data, "report_parameters", json_get(result, "parameters"));
	add_joined(data, "partly_seen", json_get(result, "partial"));
	add_joined(data, "read_tables", json_get(result, "tables"));
	add_joined(data, "masked", json_get(result, "redacted"));
	add_joined(data, "pseudonyms", json_get(result, "pseudonyms"));
	cJSON_AddStringToObject(data, "generated_sql", json_text(result, "sql"));
	cJSON_AddItemToObject(data, "result", result);
}

/* If the rows are refused, the page still shows the question. */
Reply
show_answer(Visit *visit)
{
	cJSON *data = find_question(visit);
	const char *heading;
	cJSON *result;

	if (json_get(data, "error") != NULL)
		return refusal_page(visit, data);
	result = ask_again(visit, data);

	heading = json_text(data, "purpose")	? json_text(data, "purpose")
			  : json_text(result, "report") ? json_text(result, "report")
											: json_text(data, "title");
	cJSON_AddStringToObject(data, "page_title", heading);
	mark_up_time(data, "created");
	if (json_get(result, "error") != NULL)
		return render_refusal(visit, answer_html, data, result);
	add_result(data, result);
	return render_page(visit, MHD_HTTP_OK, answer_html, data);
}

Reply
download_answer(Visit *visit)
{
	cJSON *question = find_question(visit);
	Caller caller = caller_of(visit);
	ToolCall call = repetition_of(question);
	char *file_name;
	cJSON *refusal;
	Reply reply;

	if (json_get(question, "error") != NULL)
		return refusal_page(visit, question);
	file_name = format("answer-%.8s.csv", json_text(question, "audit_id"));
	reply = reply_with_export(&caller, &call, file_name);
	free(file_name);
	cJSON_Delete(question);
	if (reply.download != NULL)
		return reply;

	refusal = cJSON_Parse(reply.body);
	reply_free(reply);
	return refusal_page(visit, refusal);
}
