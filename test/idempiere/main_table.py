"""Finds the table that a query is chiefly about."""

import re

TOKEN = re.compile(r"--.*|'(?:[^']|'')*'|[\w.]+|[(),]")


def nested(tokens):
    """The tokens up to the closing parenthesis, with a list for each inner pair."""
    items = []
    for token in tokens:
        if token == ")":
            break
        if not token.startswith("--"):
            items.append(nested(tokens) if token == "(" else token)
    return items


def first_table(query, tables, outer_ctes):
    ctes = dict(outer_ctes)
    before = None
    in_from = False
    for position, item in enumerate(query):
        if before in ("with", "recursive", ",") and not in_from:
            if "select" not in query[:position] and isinstance(item, str):
                body = query[query.index("as", position) :]
                ctes[item] = next(part for part in body if isinstance(part, list))
        if in_from and before in ("from", "join", "lateral", ","):
            if found := table_behind(item, tables, ctes):
                return found
        in_from = in_from or (item == "from" and before != "distinct")
        before = item

    # With no table in a FROM of its own, it is made of subqueries.
    found = (table_behind(i, tables, ctes) for i in query if isinstance(i, list))
    return next(filter(None, found), None)


def table_behind(item, tables, ctes):
    if isinstance(item, list):
        if item[:1] in (["select"], ["with"]):
            return first_table(item, tables, ctes)
        found = (table_behind(part, tables, ctes) for part in item)
        return next(filter(None, found), None)
    if item in ctes:
        others = {name: body for name, body in ctes.items() if name != item}
        return first_table(ctes[item], tables, others)
    return tables.get(item.rpartition(".")[2])


def main_table(sql, tables):
    """The first of the tables in the outermost FROM, or in what it selects from."""
    query = nested(iter(TOKEN.findall(sql.lower().replace('"', ""))))
    return first_table(query, {name.lower(): name for name in tables}, {})
