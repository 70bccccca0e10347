"""ai_price gives the prices and taxes that the ERP put on GardenWorld's own lines."""

import decimal
import json

import scenarios
from database import Agent, Copy
from tap import Tap, require

LINES = """
    SELECT '{table}Line ' || l.{table}Line_ID, l.PriceActual, l.C_Tax_ID, p.PricePrecision,
           json_build_object(
               'partner', d.C_BPartner_ID, 'product', l.M_Product_ID,
               'quantity', abs(l.{quantity}), 'date', d.{day}::date,
               'price_list', d.M_PriceList_ID, 'purchase', p.IsSOPriceList = 'N',
               'org', d.AD_Org_ID, 'location', d.C_BPartner_Location_ID),
           p.IsSOPriceList = d.IsSOTrx
      FROM {table} d JOIN {table}Line l USING ({table}_ID)
      JOIN M_PriceList p USING (M_PriceList_ID)
     WHERE l.M_Product_ID IS NOT NULL AND l.{table}Line_ID < 1000000 ORDER BY 1"""
DOCUMENTS = [
    {"table": "C_Order", "quantity": "QtyOrdered", "day": "DateOrdered"},
    {"table": "C_Invoice", "quantity": "QtyInvoiced", "day": "DateInvoiced"},
]

# The documents are of 2002 and 2003.  Since then a version was withdrawn, and HQ has
# left Connecticut, to judge by the tax on its sales.
AS_IT_WAS = """
    UPDATE M_PriceList_Version SET IsActive = 'Y' WHERE Name = 'Standard 2001';
    UPDATE C_Location SET C_Region_ID = 102
     WHERE C_Location_ID = (SELECT C_Location_ID FROM AD_OrgInfo WHERE AD_Org_ID = 11)"""

# One line is billed at its limit price.  Ten are billed as exempt, though their order
# lines have the tax that we find.
OTHER_PRICES = {"C_InvoiceLine 102"}
OTHER_TAXES = {f"C_InvoiceLine {line}" for line in range(107, 117)}


def price(agent: Agent, arguments: dict) -> dict:
    text = json.dumps(arguments, default=str)
    result = agent.value("SELECT ai_call_tool('ai_price', %s)", text)
    require("total" in result, f"{text}: {result}")
    return result


def real_lines(copy: Copy, agent: Agent) -> str:
    """A purchase on a list for sales has that list's price; its tax is not compared."""
    lines = [row for names in DOCUMENTS for row in copy.rows(LINES.format(**names))]
    prices, taxes = set(), set()
    for name, actual, tax, digits, arguments, is_proper in lines:
        result = price(agent, arguments)
        unit = decimal.Decimal(10) ** -digits
        if result["price"] != actual.quantize(unit, decimal.ROUND_HALF_UP):
            prices.add(name)
        if is_proper and result["tax"]["id"] != tax:
            taxes.add(name)
    require(
        (prices, taxes) == (OTHER_PRICES, OTHER_TAXES),
        f"other prices: {sorted(prices)}\nother taxes: {sorted(taxes)}",
    )
    proper = sum(line[-1] for line in lines)
    return (
        f"{len(lines) - len(prices)} of {len(lines)} prices"
        f" and {proper - len(taxes)} of {proper} taxes agree"
    )


def default_tables(agent: Agent) -> None:
    """The set's price is summed over its components."""
    result = price(agent, {"partner": "C&W", "product": "Patio Furniture Set"})
    require(result["price"] == 500, str(result))


def test_pricing(tap: Tap, copy: Copy, _questions: list) -> None:
    scenarios.stock_role(copy)
    copy.run("CREATE EXTENSION ai_gateway")
    tap.prefix = "prices: "
    tap.check("default tables suffice", default_tables, copy.create_agent(tables=None))
    copy.run(AS_IT_WAS)
    tap.check("real lines", real_lines, copy, copy.create_agent())
    tap.prefix = ""
