//! Checks that take two of a cluster's objects, and the little that they keep of each.

pub mod crd_names;
mod dependencies;
pub mod duplicate_objects;
pub mod members;
pub mod missing_schemas;
mod object_references;
mod owners;
pub mod references;
pub mod units;

use self::crd_names::Names;
use self::duplicate_objects::ObjectRef;
use self::references::References;
use crate::finding::Finding;

#[derive(Clone, Default)]
pub struct Facts {
    /// File by file, in the order written.
    pub objects: Vec<ObjectRef>,
    pub crd_names: Vec<Names>,
    pub references: References,
    /// What is wrong with the schemas of `--schemas` that objects needed.
    pub schema_problems: Vec<Finding>,
}

impl Facts {
    pub fn append(&mut self, later: Self) {
        self.objects.extend(later.objects);
        self.crd_names.extend(later.crd_names);
        self.references.merge(later.references);
        later.schema_problems.iter().for_each(|problem| self.add_schema_problem(problem));
    }

    pub fn is_empty_but_for_objects(&self) -> bool {
        let Self { objects: _, crd_names, references, schema_problems } = self;
        crd_names.is_empty() && references.is_empty() && schema_problems.is_empty()
    }

    pub fn add_schema_problem(&mut self, problem: &Finding) {
        if !self.schema_problems.iter().any(|known| known.key() == problem.key()) {
            self.schema_problems.push(problem.clone());
        }
    }
}
