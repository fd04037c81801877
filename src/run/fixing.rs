//! Corrects in rounds, since a corrected key can bring a mistake below it to light.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Options, Outcome, check, conclude};
use crate::error::Result;
use crate::fix::{self, FileFix};

/// A round reaches one level further.
const MAX_ROUNDS: usize = 50;

/// The corrections that are safe, none of them written yet.
pub struct Corrections {
    pub files: Vec<FileFix>,
    pub before: Outcome,
    /// What would be left. `None` where there is nothing to correct.
    pub after: Option<Outcome>,
}

pub fn plan_fixes(options: &Options) -> Result<Corrections> {
    let mut options = Options { keeps_all_findings: true, ..options.clone() };
    let mut before = check(&options)?;
    let (mut files, mut after) = (BTreeMap::<PathBuf, FileFix>::new(), None::<Outcome>);
    for _ in 0..MAX_ROUNDS {
        let latest = after.as_ref().unwrap_or(&before);
        let round = fix::plan(&latest.report.findings);
        if round.is_empty() {
            break;
        }
        for fix in round {
            let path = fix.path().to_owned();
            options.unsaved.insert(path.clone(), Arc::new(fix.fixed_source()));
            let all = match files.remove(&path) {
                Some(earlier) => earlier.then(fix),
                None => fix,
            };
            files.insert(path, all);
        }
        after = Some(check(&options)?);
    }
    for outcome in after.iter_mut().chain([&mut before]) {
        conclude::limit_each_file(&mut outcome.report);
    }
    Ok(Corrections { files: files.into_values().collect(), before, after })
}
