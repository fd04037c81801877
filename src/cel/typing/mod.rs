//! The static types and the estimated cost of a rule.
