//! `--coverage`: the clusters and their units, and then each gap with its remedy.

use std::io::{self, Write};

use super::coverage::{Coverage, UnitCoverage};
use super::words::line;
use crate::text::counted;

const CLUSTER: &str = "Cluster ";
const NO_CLUSTER: &str = "No known cluster";
const GAPS: &str = "Not checked";
const NO_GAPS: &str = "Everything is checked.";

pub fn is_heading(line: &str) -> bool {
    line.starts_with(CLUSTER) || [NO_CLUSTER, GAPS, NO_GAPS].contains(&line)
}

pub fn write(coverage: &Coverage, out: &mut dyn Write) -> io::Result<()> {
    let Some(clusters) = &coverage.clusters else { return Ok(()) };
    for cluster in clusters {
        let heading = match &cluster.name {
            Some(name) => format!("{CLUSTER}{name}"),
            None => NO_CLUSTER.into(),
        };
        let release = cluster.kubernetes_version.as_ref().map(|it| format!(", Kubernetes {it}"));
        writeln!(out, "{}{}", line(&heading), release.unwrap_or_default())?;
        for unit in &cluster.units {
            write_unit(unit, out)?;
        }
        writeln!(out)?;
    }
    if coverage.gaps.iter().next().is_none() {
        return writeln!(out, "{NO_GAPS}\n");
    }
    writeln!(out, "{GAPS}")?;
    for (sort, count) in coverage.gaps.iter() {
        writeln!(out, "  {}\n    help: {}", sort.sentence(count), sort.wording().remedy)?;
    }
    writeln!(out)
}

fn write_unit(unit: &UnitCoverage, out: &mut dyn Write) -> io::Result<()> {
    const DEEPEST: usize = 10;
    let indent = "  ".repeat(1 + unit.depth.min(DEEPEST));
    let facts: Vec<_> =
        [Some(unit.kind), unit.path.as_deref(), unit.remark].into_iter().flatten().collect();
    let heading =
        format!("{} ({}): {}", unit.name, facts.join(", "), counted(unit.objects, "object"));
    writeln!(out, "{indent}{}", line(&heading))?;
    unit.gaps
        .iter()
        .try_for_each(|(sort, count)| writeln!(out, "{indent}  - {}", sort.sentence(count)))
}
