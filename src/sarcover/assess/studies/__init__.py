"""What is asked of an inventory of settlements: leads, vulnerability and heat."""
