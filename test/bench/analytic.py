"""Analytic queries, whose time is decided by the plan.  They run on invoices.sql."""

import re

from queries import Query

INVOICES = 200000

YEAR = "BETWEEN '2024-01-01' AND '2024-12-31'"
LAST_YEAR = "BETWEEN '2023-01-01' AND '2023-12-31'"
BOTH_YEARS = "BETWEEN '2023-01-01' AND '2024-12-31'"

SHAPES = {
    "year over year": f"""
        WITH y AS (SELECT C_BPartner_ID, extract(year FROM DateAcct) yr,
                          sum(GrandTotal) s
                   FROM C_Invoice i WHERE DateAcct {BOTH_YEARS}{{i}} GROUP BY 1, 2)
        SELECT count(*) FROM y a JOIN y b USING (C_BPartner_ID)
        WHERE a.yr = 2024 AND b.yr = 2023""",
    "growth by partner": f"""
        SELECT C_BPartner_ID, a.s - b.s
        FROM (SELECT C_BPartner_ID, sum(GrandTotal) s FROM C_Invoice i
              WHERE DateAcct {YEAR}{{i}} GROUP BY 1) a
        JOIN (SELECT C_BPartner_ID, sum(GrandTotal) s FROM C_Invoice i
              WHERE DateAcct {LAST_YEAR}{{i}} GROUP BY 1) b USING (C_BPartner_ID)
        ORDER BY 2 DESC, 1 LIMIT 20""",
    "month over month": f"""
        SELECT sum(GrandTotal) - lag(sum(GrandTotal), 1, 0)
               OVER (ORDER BY date_trunc('month', DateAcct))
        FROM C_Invoice i WHERE DateAcct {BOTH_YEARS}{{i}}
        GROUP BY date_trunc('month', DateAcct) ORDER BY 1""",
    "cohorts": f"""
        WITH f AS (SELECT C_BPartner_ID, date_trunc('quarter', min(DateAcct)) cohort
                   FROM C_Invoice i WHERE IsSOTrx = 'Y'{{i}} GROUP BY 1)
        SELECT count(DISTINCT C_BPartner_ID), cohort, date_trunc('quarter', DateAcct)
        FROM f JOIN C_Invoice i USING (C_BPartner_ID) WHERE DateAcct {YEAR}{{i}}
        GROUP BY 2, 3 ORDER BY 2, 3""",
    "retained partners": f"""
        SELECT count(DISTINCT C_BPartner_ID) FROM C_Invoice i
        WHERE DateAcct {LAST_YEAR}{{i}} AND C_BPartner_ID IN
              (SELECT C_BPartner_ID FROM C_Invoice j WHERE DateAcct {YEAR}{{j}})""",
    "rank within org": f"""
        SELECT * FROM (
            SELECT C_BPartner_ID, AD_Org_ID,
                   rank() OVER (PARTITION BY AD_Org_ID ORDER BY sum(GrandTotal) DESC) r
            FROM C_Invoice i WHERE DateAcct {YEAR}{{i}} GROUP BY 1, 2) ranked
        WHERE r <= 5 ORDER BY 2, 3, 1""",
    "deciles": f"""
        SELECT tenth, sum(s) FROM (
            SELECT sum(GrandTotal) s, ntile(10) OVER (ORDER BY sum(GrandTotal)) tenth
            FROM C_Invoice i WHERE DateAcct {BOTH_YEARS}{{i}} GROUP BY C_BPartner_ID) t
        GROUP BY 1 ORDER BY 1""",
    "latest of each partner": f"""
        SELECT sum(GrandTotal) FROM (
            SELECT DISTINCT ON (C_BPartner_ID) GrandTotal FROM C_Invoice i
            WHERE DateAcct {YEAR}{{i}}
            ORDER BY C_BPartner_ID, DateAcct DESC, C_Invoice_ID) latest""",
    "running total": f"""
        SELECT sum(sum(GrandTotal)) OVER (ORDER BY DateAcct) FROM C_Invoice i
        WHERE DateAcct {YEAR} AND DocStatus IN ('CO', 'CL'){{i}}
        GROUP BY DateAcct ORDER BY DateAcct""",
    "running total by partner": f"""
        SELECT count(*) FROM (
            SELECT sum(GrandTotal) OVER (PARTITION BY C_BPartner_ID ORDER BY DateAcct) s
            FROM C_Invoice i WHERE DateAcct {YEAR}{{i}}) running WHERE s > 10000""",
    "lost partners": f"""
        SELECT count(DISTINCT C_BPartner_ID) FROM C_Invoice i
        WHERE DateAcct {LAST_YEAR}{{i}} AND NOT EXISTS (
            SELECT FROM C_Invoice j
            WHERE j.C_BPartner_ID = i.C_BPartner_ID AND j.DateAcct {YEAR}{{j}})""",
    "partners without invoices": f"""
        SELECT count(*) FROM C_BPartner b WHERE IsCustomer = 'Y'{{b}} AND NOT EXISTS (
            SELECT FROM C_Invoice i
            WHERE i.C_BPartner_ID = b.C_BPartner_ID AND DateAcct {YEAR}{{i}})""",
    "invoices without payments": f"""
        SELECT count(*) FROM C_Invoice i
        LEFT JOIN C_Payment p ON p.C_Invoice_ID = i.C_Invoice_ID{{p}}
        WHERE i.DateAcct {YEAR} AND p.C_Payment_ID IS NULL{{i}}""",
    "top ten partners": f"""
        SELECT b.Name, sum(GrandTotal) FROM C_Invoice i
        JOIN C_BPartner b USING (C_BPartner_ID)
        WHERE DateAcct {BOTH_YEARS} AND IsSOTrx = 'Y' AND DocStatus = 'CO'{{i}}{{b}}
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10""",
    "top ten of a week": """
        SELECT b.Name, sum(GrandTotal) FROM C_Invoice i
        JOIN C_BPartner b USING (C_BPartner_ID)
        WHERE DateAcct >= '2024-03-04' AND DateAcct < '2024-03-11'{i}{b}
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10""",
    "top ten products": f"""
        SELECT M_Product_ID, sum(LineNetAmt) FROM C_Invoice i
        JOIN C_InvoiceLine l USING (C_Invoice_ID) WHERE DateAcct {YEAR}{{i}}{{l}}
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10""",
    "products by month": f"""
        SELECT sum(LineNetAmt), M_Product_ID, date_trunc('month', DateAcct)
        FROM C_Invoice i JOIN C_InvoiceLine l USING (C_Invoice_ID)
        WHERE DateAcct {BOTH_YEARS} AND IsSOTrx = 'Y'{{i}}{{l}}
        GROUP BY 2, 3 ORDER BY 2, 3""",
    "days to pay": f"""
        SELECT i.AD_Org_ID, avg(p.DateTrx - i.DateInvoiced)
        FROM C_Invoice i JOIN C_Payment p USING (C_Invoice_ID)
        WHERE i.DateAcct {YEAR} AND p.DateTrx {YEAR}{{i}}{{p}} GROUP BY 1 ORDER BY 1""",
    "above the partner's average": f"""
        WITH a AS (SELECT C_BPartner_ID, avg(GrandTotal) mean FROM C_Invoice i
                   WHERE DateAcct {LAST_YEAR}{{i}} GROUP BY 1)
        SELECT count(*) FROM C_Invoice i JOIN a USING (C_BPartner_ID)
        WHERE DateAcct {YEAR} AND GrandTotal > 2 * mean{{i}}""",
    "a band of amounts": """
        WITH y AS (SELECT C_BPartner_ID, extract(year FROM DateAcct) yr, count(*) n
                   FROM C_Invoice i WHERE GrandTotal BETWEEN 500 AND 4000{i}
                   GROUP BY 1, 2)
        SELECT count(*) FROM y a JOIN y b USING (C_BPartner_ID)
        WHERE a.yr = 2024 AND b.yr = 2023 AND a.n > b.n""",
}

# Conditions that the outline of the statistics cannot place, each added to a shape.
GUESSES = [
    ("year over year", "GrandTotal BETWEEN 2000 AND 2100"),
    ("year over year", "C_BPartner_ID BETWEEN 1000000 AND 1015000"),
    ("year over year", "DocumentNo LIKE 'INV-1%'"),
    ("cohorts", "DocumentNo LIKE 'INV-1%'"),
    ("lost partners", "DocumentNo LIKE 'INV-1%'"),
]


def query(name: str, sql: str) -> Query:
    return Query(name, " ".join(sql.split()), 3)


QUERIES = [query(name, sql) for name, sql in SHAPES.items()]
GUESSED_QUERIES = [
    query(
        f"{name}, `{condition}`",
        re.sub(r"\{([ij])\}", rf" AND \1.{condition}\g<0>", SHAPES[name]),
    )
    for name, condition in GUESSES
]
