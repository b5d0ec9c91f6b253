"""From the body of a record to a page: its address, main text, fields and links."""
