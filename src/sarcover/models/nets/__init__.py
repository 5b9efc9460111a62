"""Neural networks in torch. Nothing else imports it, and nothing imports this until a network is needed."""
