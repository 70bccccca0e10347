"""Writes the books of books.py to the ERP's tables, in place of the demo's."""

import collections

import psycopg2.extras

from books import CHARGE, CLIENT, COUNTED, EUR, USD, rounded

REPLACED = """C_Invoice C_InvoiceLine C_InvoiceTax C_InvoicePaySchedule C_Payment
    C_AllocationHdr C_AllocationLine C_Conversion_Rate Fact_Acct""".split()

# By whether it is a sale, and by its sign.
INVOICE_TYPES = {(True, 1): 116, (True, -1): 118, (False, 1): 123, (False, -1): 124}

RECEIVABLE, REVENUE, OTHER = 518, 758, 508


class Tables:
    def __init__(self, books):
        self.books = books
        self.rows = collections.defaultdict(list)

    def add(self, table, org, **values):
        row = dict(AD_Client_ID=CLIENT, AD_Org_ID=org, CreatedBy=100, UpdatedBy=100)
        for column, value in values.items():
            row[column] = "NY"[value] if isinstance(value, bool) else value
        self.rows[table].append(row)

    def add_document(self, table, document, **values):
        self.add(
            table,
            document.org,
            **{f"{table}_ID": document.id},
            DocumentNo=str(document.id),
            DocStatus=document.status,
            DocAction="--",
            Processed=document.status not in ("DR", "IP"),
            DateAcct=document.booked,
            C_BPartner_ID=document.partner,
            C_Currency_ID=document.currency,
            C_ConversionType_ID=document.rate_type,
            IsOverrideCurrencyRate=bool(document.own_rate),
            CurrencyRate=document.own_rate,
            **values,
        )

    def post(self, document, debit, credit, amount):
        """With a budget and a second schema, which no figure may count."""
        for schema, posting in (101, "A"), (101, "B"), (200000, "A"):
            for account, dr, cr in (debit, amount, 0), (credit, 0, amount):
                self.add(
                    "Fact_Acct",
                    document.org,
                    Fact_Acct_ID=next(self.books.ids),
                    C_AcctSchema_ID=schema,
                    PostingType=posting,
                    Account_ID=account,
                    DateTrx=document.booked,
                    DateAcct=document.booked,
                    AD_Table_ID=318 if credit != RECEIVABLE else 735,
                    Record_ID=document.id,
                    C_Currency_ID=USD if schema == 101 else EUR,
                    AmtAcctDr=dr,
                    AmtAcctCr=cr,
                )

    def add_term(self, term):
        self.add(
            "C_PaymentTerm",
            0,
            C_PaymentTerm_ID=term.id,
            Value=str(term.id),
            Name=str(term.id),
            NetDays=term.days,
            GraceDays=5,
            IsDueFixed=bool(term.fixed_day),
            FixMonthDay=term.fixed_day,
            FixMonthOffset=term.offset,
            FixMonthCutoff=term.cutoff,
            **dict.fromkeys("Discount DiscountDays Discount2 DiscountDays2".split(), 0),
        )

    def add_rate(self, rate):
        self.add(
            "C_Conversion_Rate",
            rate.org,
            AD_Client_ID=rate.client,
            C_Conversion_Rate_ID=rate.id,
            C_Currency_ID=rate.key[0],
            C_Currency_ID_To=rate.key[1],
            C_ConversionType_ID=rate.key[2],
            ValidFrom=rate.since,
            ValidTo=rate.until,
            IsActive=rate.active,
            MultiplyRate=rate.rate,
            DivideRate=1 / rate.rate,
        )

    def add_invoice(self, invoice):
        books, org = self.books, invoice.org
        counted = invoice.status in COUNTED
        kind = INVOICE_TYPES[invoice.sale, invoice.sign]
        still_open = books.open_items(invoice, invoice.booked.date().max)
        self.add_document(
            "C_Invoice",
            invoice,
            IsSOTrx=invoice.sale,
            C_DocType_ID=kind if counted else 0,
            C_DocTypeTarget_ID=kind,
            DateInvoiced=invoice.invoiced,
            C_BPartner_Location_ID=108,
            PaymentRule="P",
            C_PaymentTerm_ID=invoice.term.id,
            M_PriceList_ID=101,
            SalesRep_ID=invoice.rep,
            C_Project_ID=invoice.project,
            IsTaxIncluded=invoice.tax_included,
            IsPayScheduleValid=bool(invoice.schedule) and invoice.schedule_valid,
            IsPaid=not any(amount for _, amount in still_open),
            TotalLines=invoice.total,
            GrandTotal=invoice.gross,
        )
        for number, line in enumerate(invoice.lines, 1):
            self.add(
                "C_InvoiceLine",
                org,
                C_InvoiceLine_ID=line.id,
                C_Invoice_ID=invoice.id,
                Line=10 * number,
                M_Product_ID=line.product,
                C_Charge_ID=None if line.product else CHARGE,
                QtyEntered=line.quantity / 2,
                QtyInvoiced=line.quantity,
                PriceEntered=line.price * 2,
                PriceActual=line.price,
                LineNetAmt=line.amount,
                C_Tax_ID=line.tax,
            )
        for tax, (base, amount) in invoice.taxes.items():
            self.add(
                "C_InvoiceTax",
                org,
                C_Invoice_ID=invoice.id,
                C_Tax_ID=tax,
                TaxBaseAmt=base - amount * invoice.tax_included,
                TaxAmt=amount,
                IsTaxIncluded=invoice.tax_included,
            )
        for instalment in invoice.schedule:
            self.add(
                "C_InvoicePaySchedule",
                org,
                C_InvoicePaySchedule_ID=instalment.id,
                C_Invoice_ID=invoice.id,
                DueDate=instalment.due,
                DiscountDate=invoice.invoiced,
                DueAmt=instalment.amount,
                IsValid=invoice.schedule_valid,
            )
        if counted and invoice.sale:
            rate = invoice.sign * books.rate_of(invoice)
            net = rounded((invoice.gross - invoice.tax) * rate)
            self.post(invoice, RECEIVABLE, REVENUE, net)
            self.post(invoice, RECEIVABLE, OTHER, rounded(invoice.gross * rate) - net)

    def add_payment(self, payment):
        own_rate = payment.own_rate
        self.add_document(
            "C_Payment",
            payment,
            IsReceipt=payment.sale,
            C_DocType_ID=119 if payment.sale else 125,
            DateTrx=payment.booked.replace(day=1),
            TrxType="S",
            TenderType="K",
            C_BankAccount_ID=100,
            C_Charge_ID=payment.charge,
            PayAmt=payment.amount,
            ConvertedAmt=own_rate and rounded(payment.amount * own_rate),
            IsAllocated=not self.books.unallocated(payment, payment.booked.date().max),
        )

    def add_allocation(self, allocation):
        invoice, payment = allocation.invoice, allocation.payment
        self.add(
            "C_AllocationHdr",
            allocation.org,
            C_AllocationHdr_ID=allocation.id,
            DocumentNo=str(allocation.id),
            DocStatus="CO" if allocation.active else "RE",
            DocAction="--",
            IsActive=allocation.active,
            DateTrx=allocation.dated,
            DateAcct=allocation.booked,
            C_Currency_ID=allocation.currency,
        )
        self.add(
            "C_AllocationLine",
            allocation.org,
            C_AllocationLine_ID=allocation.id,
            C_AllocationHdr_ID=allocation.id,
            C_Invoice_ID=invoice and invoice.id,
            C_Payment_ID=payment and payment.id,
            Amount=allocation.amount,
            DiscountAmt=allocation.discount,
            WriteOffAmt=allocation.write_off,
            OverUnderAmt=7,
        )
        if allocation.active and invoice and invoice.sale:
            amount = self.books.settled_by(allocation) * self.books.rate_of(invoice)
            self.post(allocation, OTHER, RECEIVABLE, rounded(amount))


def store(copy, books):
    tables = Tables(books)
    for add, records in (
        (tables.add_term, books.terms),
        (tables.add_rate, books.rates),
        (tables.add_invoice, books.invoices),
        (tables.add_payment, books.payments),
        (tables.add_allocation, books.allocations),
    ):
        for record in records:
            add(record)

    for table in REPLACED:
        copy.run(f"DELETE FROM {table}")
    copy.run("DELETE FROM C_PaymentTerm WHERE C_PaymentTerm_ID >= 3000000")
    for table, rows in tables.rows.items():
        psycopg2.extras.execute_values(
            copy.cursor,
            f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES %s",
            [tuple(row.values()) for row in rows],
        )
    copy.run(
        """UPDATE Fact_Acct f SET C_Period_ID = p.C_Period_ID FROM C_Period p
           WHERE p.AD_Client_ID = f.AD_Client_ID
             AND f.DateAcct::date BETWEEN p.StartDate AND p.EndDate"""
    )
    copy.run(f"ANALYZE {', '.join(REPLACED)}")
