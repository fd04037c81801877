//! Evaluates one expression as the server does, and counts what it would cost there.

mod compare;
mod compile;
mod eval;
mod program;
mod run;
mod trace;
mod value;
mod variables;
mod view;

pub use program::{Frozen, Program};
pub use run::{Meter, Outcome, RULE_COST_LIMIT, Run, Status, Stop, WORK_LIMIT};
pub use trace::{Touch, Trace};
pub use value::{Key, List, Map, Value};
pub use variables::{Variable, Variables};
pub use view::{UNSTRUCTURED, UNTYPED, View};
