"""Vendors' products, behind the one contract in `product`."""
