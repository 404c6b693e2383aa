"""Tables in any format: delimited text, spreadsheets, JSON and Parquet."""
