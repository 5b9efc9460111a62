"""Neural networks in torch. Nothing else imports it, and nothing imports this until a network is needed."""

import os

# A step is hundreds of short parallel sums. Threads that sleep between them make two cores slower than one, so torch's
# wait awake for a millisecond, even where other libraries' are told not to. It reads this as it is imported.
os.environ.setdefault("GOMP_SPINCOUNT", "150000")
