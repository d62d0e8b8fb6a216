"""Workbooks as a spreadsheet saves them."""

import csv
import io

import openpyxl


def workbook(rows):
    """It has a title above the header, and a sheet of notes before the rows."""
    book = openpyxl.Workbook()
    book.active.append(["Ask the office before you change anything"])
    sheet = book.create_sheet("Rows")
    for row in [["Our customers"], [], *rows]:
        sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def records(reply):
    """The rows of a CSV reply, each by its headers."""
    header, *rows = reply.csv()
    return [dict(zip(header, row, strict=True)) for row in rows]
