"""What every arm on a serial port shares: the port, the limits, faults and parking."""
