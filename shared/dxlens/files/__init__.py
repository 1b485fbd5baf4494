"""Reading the tables and notes that users have, and writing tables for their spreadsheets."""
