# What the operator saw of an attempt. A later mark of the same attempt replaces an earlier one.

uint8 UNKNOWN=0  # Withdraws a mark.
uint8 HELD=1
uint8 DROPPED=2

builtin_interfaces/Time attempt  # Its `started`; zero for the last attempt that has ended.
uint8 verdict
string note
