//! Each line of a table in `testdata/cel` holds what kube-apiserver 1.34.3 makes of an expression.

use bumpalo::Bump;

use crate::cel::engine::{Program, Run, Status, Stop, Value, View};
use crate::schema::Schema;
use crate::yaml;

fn verdict(expression: &str, subject: View) -> String {
    let program = match Program::of(expression, crate::cel::Environment::Crd) {
        Ok(program) => program,
        Err(reason) => return reason.clone(),
    };
    let arena = Bump::new();
    let run = Run::new(&arena, Status::AsWritten, 0);
    match program.evaluate(&[Err(Stop::Unknown), subject.read(&run)], &run) {
        Ok(Value::Bool(holds)) => holds.to_string(),
        Err(Stop::Error(_) | Stop::Missing(_)) => "error".into(),
        Err(Stop::Mismatch) if run.is_dynamic.get() => "error".into(),
        other => format!("{other:?}"),
    }
}

fn assert_verdicts(table: &str) {
    let document = yaml::document(include_str!("../../../testdata/cel/subject.yaml"));
    let schema = Schema::read(document.root().get("schema").unwrap());
    let subject = View { node: document.root().get("value").unwrap(), schema: &schema };
    let disagreement = |line: &str| {
        let (expected, expression) = line.split_once(' ').unwrap();
        let ours = verdict(expression, subject);
        (ours != expected).then(|| format!("{line}  => {ours}"))
    };
    let disagreements: Vec<_> = table.lines().filter_map(disagreement).collect();
    assert!(disagreements.is_empty(), "\n{}", disagreements.join("\n"));
}

macro_rules! tables {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let table = include_str!(concat!("../../../testdata/cel/", stringify!($name), ".txt"));
            assert_verdicts(table);
        }
    )*};
}

tables!(amounts, conversions, formats, network, operators, strings, values);

/// A 1.34 server takes these only in a CRD that it has stored already, so the results are those
/// that cel-go's and Kubernetes' documentation describes.
#[test]
fn the_newest_list_functions() {
    assert_verdicts(
        "true self.ints.sort() == [1, 2, 3] && self.ints.reverse() == [2, 1, 3]\n\
         true self.keyed[1].sortBy(item, item.k).map(item, item.v) == [1, 2]\n\
         true [1, 2, 1].distinct() == [1, 2] && lists.range(3) == [0, 1, 2]\n\
         true [[1], [2, 3]].flatten() == [1, 2, 3] && [[[1]]].flatten(2) == [1]\n\
         true self.ints.slice(1, 3) == [1, 2] && self.ints.slice(3, 3) == []\n\
         error self.ints.slice(2, 1) == []\n\
         error self.ints.slice(-1, -1) == []\n\
         error [[1]].flatten(-1) == []\n\
         true self.ints.includes(1) && self.count.includes(3) && !self.ints.includes(9)",
    );
}
