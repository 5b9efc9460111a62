"""The only opener of data files. Every write is atomic."""
