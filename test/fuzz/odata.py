"""An endless source of arguments for ai_search_records, most of them damaged."""

import random

import sources

COLUMNS = {
    "C_Order": "id DocumentNo GrandTotal DateOrdered IsSOTrx Description uid".split(),
    "C_BPartner": "id Name TaxID SO_CreditLimit IsVendor Created".split(),
}
PATHS = {
    "C_Order": """C_BPartner_ID/Name C_BPartner/TaxID SalesRep_ID/id C_OrderLine/Line
        Bill_BPartner_ID/C_BP_Group_ID/Name C_BPartner_ID_Ref/IsVendor""".split(),
    "C_BPartner": "C_BP_Group_ID/Name SalesRep_ID/Password AD_Client/Created".split(),
}
EXPANSIONS = {
    "C_Order": "C_BPartner_ID Bill_BPartner_ID SalesRep_ID C_OrderLine".split(),
    "C_BPartner": "C_Order C_Invoice AD_User C_Order.Bill_BPartner_ID".split(),
}
LITERALS = """null true false Y 'N' 'it''s' '%' '' 0 -1.5e3 1001 2024-03-01
    2024-03-01T10:00:00+02:00 019b56a0-7c1e-7d52-9f0a-3c1d2b6e8a41 now()""".split()


def operand(rng: random.Random, table: str) -> str:
    if rng.random() < 0.15:
        function = rng.choice("tolower toupper trim length year date".split())
        return f"{function}({operand(rng, table)})"
    return rng.choice(rng.choice([COLUMNS[table], PATHS[table], LITERALS, LITERALS]))


def condition(rng: random.Random, table: str, depth: int = 0) -> str:
    left, right = rng.choice(COLUMNS[table] + PATHS[table]), operand(rng, table)
    match rng.randrange(6 if depth < 6 else 3):
        case 0:
            return f"{left} {rng.choice('eq ne neq gt ge lt le'.split())} {right}"
        case 1:
            return f"{left} in ({right},{operand(rng, table)})"
        case 2:
            function = rng.choice(["contains", "startswith", "endswith"])
            return f"{function}({left},{right})"
        case 3:
            return f"not ({condition(rng, table, depth + 1)})"
        case _:
            parts = [condition(rng, table, depth + 1) for _ in range(2)]
            return rng.choice([" and ", " or "]).join(parts)


def arguments(rng: random.Random) -> dict[str, str]:
    table = rng.choice(list(COLUMNS))
    options = rng.choice(["", "($top=2;$orderby=id desc)", "($filter=id gt 0)"])
    chosen = {
        "filter": condition(rng, table),
        "columns": ",".join(rng.sample(COLUMNS[table], 2)),
        "order_by": rng.choice(COLUMNS[table] + PATHS[table]) + " desc",
        "count": rng.choice(["true", "false", "null"]),
        "expand": rng.choice(EXPANSIONS[table]) + options,
    }
    if rng.random() < 0.6:
        name = rng.choice(["filter", *chosen])
        chosen[name] = sources.mutate(rng, chosen[name], condition(rng, table))
    if rng.random() < 0.1:
        chosen["id"] = rng.choice(LITERALS)
        chosen["filter"] = "null"
    return {"table_name": table, **chosen}
