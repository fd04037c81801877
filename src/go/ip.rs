//! Go's IP addresses and CIDR ranges.
