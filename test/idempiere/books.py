"""Random books for GardenWorld, and their figures worked out a document at a time.

Nothing here reads the database or shares a line with the measures' SQL.  Amounts are
stored as the ERP stores them: credit memos positive, vendors' allocations negative.
"""

import calendar
import collections
import itertools
import random
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from types import SimpleNamespace as Record

USD, EUR, JPY = 100, 102, 113
SPOT, PERIOD_END = 114, 115
CLIENT, ORGS = 11, (11, 12, 50000)
PARTNERS = (114, 117, 118, 121)
PRODUCTS = (123, 124, 127, 130, 136, 144)
CHARGE = 100
FIRST_DAY, DAYS = date(2025, 10, 1), 270
COUNTED = ("CO", "CL", "RE")

# A tax, and the rates of the taxes that it stands for.  108 is a summary.
TAXES = {105: {105: 6}, 109: {109: 0}, 108: {106: 7, 107: Decimal("7.5")}}


def rounded(amount, currency=USD):
    unit = Decimal(1 if currency == JPY else "0.01")
    return Decimal(amount).quantize(unit, ROUND_HALF_UP)


def months_later(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    last = calendar.monthrange(year, month + 1)[1]
    return date(year, month + 1, min(day.day, last))


def due_date(invoice):
    day, term = invoice.invoiced.date(), invoice.term
    if not term.fixed_day:
        return day + timedelta(term.days)
    months = day.month - 1 + term.offset + (day.day - 1 > term.cutoff)
    return months_later(date(day.year, 1, term.fixed_day), months)


def aging(days):
    limits = {0: "not due", 30: "1-30", 60: "31-60", 90: "61-90"}
    return next((name for limit, name in limits.items() if days <= limit), "over 90")


class Books:
    def __init__(self, seed, invoices):
        self.random = random.Random(seed)
        self.ids = itertools.count(3000000)
        self.invoices, self.payments, self.allocations = [], [], []
        self.terms = [self.new_term(fixed) for fixed in (0, 0, 0, 1, 15, 31)]
        self.rates = list(self.new_rates())
        for _ in range(invoices):
            self.add_invoice()
        for _ in range(invoices // 8):
            self.add_loose_payment()

    # Making the documents

    def record(self, **fields):
        return Record(id=next(self.ids), **fields)

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def share(self, amount, currency, least=5, most=95):
        return rounded(amount * self.random.randint(least, most) / 100, currency)

    def moment(self, after=None, within=DAYS):
        """A day, often a month's last, and often with a time."""
        day = after.date() if after else FIRST_DAY
        day += timedelta(self.random.randrange(within))
        if self.chance(0.2):
            day = months_later(day.replace(day=1), 1) - timedelta(1)
        return datetime.combine(day, self.pick(time(0), time(9, 30), time(23, 59, 59)))

    def new_term(self, fixed_day):
        return self.record(
            days=self.pick(0, 14, 30, 45),
            fixed_day=fixed_day,
            offset=self.pick(0, 1, 2),
            cutoff=self.pick(10, 20, 29),
        )

    def new_rates(self):
        """System's rates always hold; the tenant's and the orgs' overlap them."""
        dollars = {USD: Decimal(1), EUR: Decimal("1.1"), JPY: Decimal("0.007")}
        owners = [(0, 0), *[(CLIENT, 0), (CLIENT, 11), (CLIENT, 12)] * 2]
        for source, target in itertools.permutations(dollars, 2):
            for kind in SPOT, PERIOD_END:
                starts = self.random.sample(range(DAYS), len(owners))
                for (client, org), start in zip(owners, starts):
                    since = FIRST_DAY + timedelta(start if client else -100)
                    rate = dollars[source] / dollars[target]
                    yield self.record(
                        key=(source, target, kind),
                        client=client,
                        org=org,
                        since=since,
                        until=since + timedelta(60 if client else 2000),
                        active=not client or self.chance(0.8),
                        rate=round(rate * self.random.randint(900, 1100) / 1000, 8),
                    )

    def new_document(self, booked, **fields):
        currency = self.pick(USD, USD, USD, EUR, EUR, JPY)
        own_rate = Decimal("1.0957" if currency == EUR else "0.006831")
        defaults = dict(
            org=self.pick(*ORGS),
            partner=self.pick(*PARTNERS),
            sale=self.chance(0.6),
            status=self.pick(*["CO"] * 8, "CL", "DR", "IP"),
            currency=currency,
            rate_type=self.pick(None, SPOT, PERIOD_END),
            own_rate=own_rate if currency != USD and self.chance(0.25) else None,
        )
        return self.record(booked=booked, **(defaults | fields))

    def new_line(self, invoice):
        product = self.pick(*PRODUCTS, None)
        quantity = Decimal(self.random.randint(1, 400)) / self.pick(1, 4)
        price = Decimal(self.random.randint(100, 9999)) / 100
        if invoice.status == "VO":
            quantity = Decimal(0)
        amount = rounded(quantity * price, invoice.currency)
        tax = self.pick(105, 105, 109, 109 if invoice.tax_included else 108)
        return self.record(
            product=product, quantity=quantity, price=price, amount=amount, tax=tax
        )

    def add_invoice(self):
        invoiced = self.moment()
        invoice = self.new_document(
            self.moment(invoiced, 10) if self.chance(0.3) else invoiced,
            invoiced=invoiced,
            sign=self.pick(1, 1, 1, 1, -1),
            tax_included=self.chance(0.3),
            term=self.pick(*self.terms),
            instalments=self.pick(0, 0, 0, 2, 3),
            schedule_valid=self.chance(0.85),
            rep=self.pick(None, 101, 102),
            project=self.pick(None, 100, 101),
        )
        if self.chance(0.03):
            invoice.status = "VO"
        invoice.lines = [self.new_line(invoice) for _ in range(self.pick(1, 2, 4))]
        self.complete(invoice)
        if invoice.status not in COUNTED:
            return
        if self.chance(0.15):
            self.reverse_invoice(invoice)
        elif self.chance(0.7):
            self.settle(invoice)

    def complete(self, invoice):
        """Taxes are calculated for the document, not for each line."""
        bases = collections.Counter()
        for line in invoice.lines:
            bases[line.tax] += line.amount
        invoice.taxes = {}
        for tax, base in bases.items():
            for child, rate in TAXES[tax].items():
                amount = base * rate / (100 + rate * invoice.tax_included)
                invoice.taxes[child] = base, rounded(amount, invoice.currency)
        invoice.tax = sum(amount for _, amount in invoice.taxes.values())
        invoice.total = sum(bases.values())
        invoice.gross = invoice.total + (0 if invoice.tax_included else invoice.tax)

        count, invoice.schedule = invoice.instalments, []
        for n in range(count):
            part = rounded(invoice.gross / count, invoice.currency)
            amount = part if n else invoice.gross - part * (count - 1)
            due = invoice.invoiced + timedelta(25 * (count - n))
            invoice.schedule.append(self.record(due=due, amount=amount))
        self.invoices.append(invoice)

    def reversal_of(self, document):
        """Reverse-Correct keeps the date; Reverse-Accrual takes a later one."""
        document.status = "RE"
        reversal = Record(**vars(document) | {"id": next(self.ids)})
        if self.chance(0.6):
            reversal.booked = reversal.invoiced = self.moment(document.booked, 70)
        return reversal

    def reverse_invoice(self, invoice):
        reversal = self.reversal_of(invoice)
        reversal.lines = [
            self.record(
                product=line.product,
                quantity=-line.quantity,
                price=line.price,
                amount=-line.amount,
                tax=line.tax,
            )
            for line in invoice.lines
        ]
        self.complete(reversal)
        for each in invoice, reversal:
            amount = each.gross * each.sign * (1 if each.sale else -1)
            self.allocate(reversal.booked, each.currency, amount, invoice=each)

    def allocate(self, booked, currency, amount, **fields):
        defaults = dict(
            org=self.pick(*ORGS),
            dated=booked - timedelta(self.pick(0, 0, 20)),
            invoice=None,
            payment=None,
            discount=0,
            write_off=0,
            active=True,
        )
        allocation = self.record(
            booked=booked, currency=currency, amount=amount, **(defaults | fields)
        )
        self.allocations.append(allocation)
        return allocation

    def settle(self, invoice):
        """In part, in full or too much; some allocations are then reversed."""
        left = invoice.gross
        for _ in range(self.pick(1, 1, 2, 3)):
            currency = invoice.currency
            part = self.pick(left, self.share(left, currency, most=70))
            if not invoice.schedule and self.chance(0.08):
                part = self.share(left, currency, 105, 120)
            if part <= 0:
                return
            left -= part
            if self.chance(0.2):
                currency = self.pick(USD, EUR)
                rate = self.rate(invoice.currency, currency, invoice.booked, 0)
                part, left = rounded(part * rate / 2), 0
            discount, write_off = (
                self.share(part, currency, 0, self.pick(0, 3)) for _ in range(2)
            )
            paid = part - discount - write_off
            payment = self.new_document(
                self.moment(invoice.booked, 60),
                partner=invoice.partner,
                sale=invoice.sale,
                status="CO",
                currency=currency,
                amount=(paid + self.pick(0, 0, 50)) * invoice.sign,
                charge=None,
                **({} if currency == invoice.currency != USD else {"own_rate": None}),
            )
            self.payments.append(payment)
            sign = invoice.sign * (1 if invoice.sale else -1)
            made = self.allocate(
                self.moment(payment.booked, self.pick(1, 30)),
                currency,
                paid * sign,
                invoice=invoice,
                payment=payment,
                discount=discount * sign,
                write_off=write_off * sign,
                active=self.chance(0.9),
            )
            if currency != invoice.currency:
                # A role that sees the invoice must also see the rate.
                made.org = invoice.org
            if made.active and self.chance(0.1):
                self.allocate(
                    self.moment(made.booked, 40),
                    currency,
                    -made.amount,
                    org=made.org,
                    dated=made.dated,
                    invoice=invoice,
                    payment=payment,
                    discount=-made.discount,
                    write_off=-made.write_off,
                )

    def add_loose_payment(self):
        payment = self.new_document(self.moment(), charge=self.pick(None, None, CHARGE))
        payment.amount = self.share(Decimal("4321.09"), payment.currency)
        self.payments.append(payment)
        if payment.status == "CO" and self.chance(0.4):
            reversal = self.reversal_of(payment)
            reversal.amount = -payment.amount
            self.payments.append(reversal)
            for each in payment, reversal:
                amount = each.amount * (1 if each.sale else -1)
                self.allocate(reversal.booked, each.currency, amount, payment=each)

    # Working out the figures

    def rate(self, source, target, moment, org, kind=None):
        if source == target:
            return Decimal(1)
        candidates = [
            rate
            for rate in self.rates
            if rate.key == (source, target, kind or SPOT)
            and rate.active
            and rate.org in (0, org)
            and rate.since <= moment.date() <= rate.until
        ]
        return max(candidates, key=lambda r: (r.client, r.org, r.since)).rate

    def rate_of(self, document):
        return document.own_rate or self.rate(
            document.currency, USD, document.booked, document.org, document.rate_type
        )

    def settled_by(self, allocation):
        """In the invoice's currency; positive if it pays a debt."""
        a, invoice = allocation, allocation.invoice
        rate = self.rate(a.currency, invoice.currency, a.dated, a.org)
        amount = rounded((a.amount + a.discount + a.write_off) * rate, invoice.currency)
        return amount if invoice.sale else -amount

    def allocations_until(self, day):
        return [a for a in self.allocations if a.active and a.booked.date() <= day]

    def open_items(self, invoice, day):
        """Yields the due date and the open amount of each instalment."""
        made = [a for a in self.allocations_until(day) if a.invoice is invoice]
        settled = sum(map(self.settled_by, made))
        if not (invoice.schedule and invoice.schedule_valid):
            yield due_date(invoice), invoice.sign * invoice.gross - settled
            return
        direction = invoice.sign * (-1 if invoice.gross < 0 else 1)
        settled *= direction
        for instalment in sorted(invoice.schedule, key=lambda each: each.due):
            filled = min(settled, abs(instalment.amount))
            settled -= filled
            yield instalment.due.date(), direction * (abs(instalment.amount) - filled)

    def unallocated(self, payment, day):
        made = [a for a in self.allocations_until(day) if a.payment is payment]
        allocated = sum(a.amount for a in made) * (1 if payment.sale else -1)
        return 0 if payment.charge else payment.amount - allocated

    def parts(self, what, document, day, by_line):
        """Yields a document's amounts in its own currency, each with further keys."""
        if what == "open":
            for due, amount in self.open_items(document, day):
                yield amount, {"aging": aging((day - due).days)}
        elif what == "paid":
            yield document.amount, {}
        elif what == "unallocated":
            yield self.unallocated(document, day), {}
        elif what == "quantity":
            for line in document.lines:
                if line.product:
                    yield document.sign * line.quantity, {"product": line.product}
        elif what == "tax":
            yield document.sign * document.tax, {}
        elif not by_line:
            yield document.sign * (document.gross - document.tax), {}
        else:
            for line in document.lines:
                rate = sum(TAXES[line.tax].values()) * document.tax_included
                tax = rounded(line.amount * rate / (100 + rate), document.currency)
                yield document.sign * (line.amount - tax), {"product": line.product}

    def figure(self, what, sale, first, last, orgs, group, by_line=False):
        """The amount for each group, rounded once for each document and group."""
        totals = collections.Counter()
        paid = what in ("paid", "unallocated")
        for document in self.payments if paid else self.invoices:
            day = document.booked.date()
            if document.status not in COUNTED or document.sale != sale:
                continue
            if document.org not in orgs or not first <= day <= last:
                continue
            own = {"day": day, "org": document.org, "partner": document.partner}
            amounts = collections.Counter()
            for amount, keys in self.parts(what, document, last, by_line):
                amounts[group(own | keys)] += amount
            for key, amount in amounts.items():
                if what != "quantity":
                    amount = rounded(amount * self.rate_of(document))
                totals[key] += amount
        return {key: amount for key, amount in totals.items() if amount}
