//! The way from `self` to a value, by which the estimator finds the value's size in the schema.
//!
//! cel-go keeps a path in a Go slice and extends it with `append`, so two paths with one stem can
//! share memory and overwrite each other's last step. That changes estimates, so it is kept here.
//!
//! Upstream: github.com/google/cel-go/checker/cost.go and
//! k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/compilation.go (EstimateSize).

use super::shape::{Form, Shape};

#[derive(Clone, Copy)]
pub enum Step<'e> {
    Field(&'e str),
    Element,
    Key,
    /// A list's index, or a variable. Neither has a schema.
    Other,
}

#[derive(Clone, Copy, Default)]
pub struct Path {
    start: usize,
    len: usize,
}

/// Where a path leads.
pub enum Target<'s> {
    Value(Shape<'s>),
    /// The server takes every key of a map to be empty.
    Key,
}

#[derive(Default)]
pub struct Paths<'e>(Vec<Step<'e>>);

impl<'e> Paths<'e> {
    pub fn append(&mut self, path: Path, step: Step<'e>) -> Path {
        let mut start = path.start;
        // A slice's capacity doubles whenever it is full.
        if path.len == 0 || path.len.is_power_of_two() {
            start = self.0.len();
            self.0.extend_from_within(path.start..path.start + path.len);
            self.0.resize(start + (path.len * 2).max(1), Step::Other);
        }
        self.0[start + path.len] = step;
        Path { start, len: path.len + 1 }
    }

    /// The first step is taken for `self`, whatever it is.
    pub fn follow<'s>(
        &self,
        path: Path,
        last: Option<Step>,
        root: Shape<'s>,
    ) -> Option<Target<'s>> {
        let (_, steps) = self.0[path.start..path.start + path.len].split_first()?;
        steps.iter().copied().chain(last).try_fold(Target::Value(root), |target, step| {
            let Target::Value(shape) = target else { return None };
            match (step, shape.form()?) {
                (Step::Field(name), _) => shape.field(name).map(Target::Value),
                (Step::Element, Form::List(inner) | Form::Map(inner)) => Some(Target::Value(inner)),
                (Step::Key, Form::Map(_)) => Some(Target::Key),
                _ => None,
            }
        })
    }
}
