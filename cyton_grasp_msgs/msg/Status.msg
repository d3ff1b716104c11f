# How a request ended.

uint8 OK=0
uint8 INVALID_REQUEST=1  # A field is unknown, malformed or out of range.
uint8 NO_SOLUTION=2      # The request is sound, but nothing meets it.
uint8 BUSY=3             # Other work is in the way; try again.
uint8 UNAVAILABLE=4      # A node or arm that the request needs is absent, disabled or stopped.
uint8 FAILED=5           # The work began and went wrong.
uint8 CANCELED=6

uint8 code
string message  # Why, in words.
