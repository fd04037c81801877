//! Evaluates one expression as the server does, and counts what it would cost there.

mod compare;
mod compile;
mod eval;
mod program;
mod run;
mod value;
mod view;

pub use program::{Frozen, Program};
pub use run::{Meter, Outcome, RULE_COST_LIMIT, Run, Status, Stop, Trace};
pub use value::{Key, List, Map, Value};
pub use view::{UNTYPED, View};
