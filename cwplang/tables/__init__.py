"""Tables as spreadsheets save them: from bytes to rows, from rows to a header and a body, from cells to numbers.

A Problem raised here names the file, row and column, and has no span: whoever named the table adds that.
"""
