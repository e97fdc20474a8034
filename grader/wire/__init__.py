"""The values and messages that cross between a judge and a worker. Both sides import this."""
