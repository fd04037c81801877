//! Paths that must stay inside a volume or a folder.
//!
//! Upstream: pkg/apis/core/validation/validation.go (validateLocalDescendingPath).

use crate::apiserver::rules::Rules;
use crate::object::Field;

pub fn has_backstep(path: &str) -> bool {
    path.split('/').any(|step| step == "..")
}

pub fn check_no_backsteps(path: Field, rules: &mut Rules) {
    if has_backstep(path.str()) {
        rules.invalid(path, "must not contain `..`");
    }
}

/// A path below some folder.
pub fn check_relative(path: Field, rules: &mut Rules) {
    if path.str().starts_with('/') {
        rules.invalid(path, "must be a relative path");
    } else {
        check_no_backsteps(path, rules);
    }
}

/// The path of a file that the kubelet writes, beside folders of its own such as `..data`.
pub fn check_file(path: Field, rules: &mut Rules) {
    if path.str().starts_with("..") && !has_backstep(path.str()) {
        rules.invalid(path, "must not start with `..`");
    } else if rules.required(path) {
        check_relative(path, rules);
    }
}
