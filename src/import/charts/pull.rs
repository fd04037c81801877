//! Fetches a chart's archive with the user's own Helm, which has their logins.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::sync::OnceLock;

use serde::Deserialize;

use crate::deploy::helm::RemoteChart;
use crate::source::{program, read_limited};

#[derive(Default)]
pub struct Puller {
    /// What `helm repo add` has named, perhaps with a password.
    added: OnceLock<Vec<AddedRepository>>,
}

#[derive(Deserialize)]
struct AddedRepository {
    name: String,
    url: String,
}

impl Puller {
    /// `version` is a version, a range, a tag, a digest, or nothing for the newest.
    pub fn pull(&self, chart: &RemoteChart, version: &str) -> Result<Vec<u8>, String> {
        let (scheme, host) = scheme_and_host(chart)?;
        let folder = tempfile::tempdir()
            .map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let mut arguments =
            vec!["pull".to_owned(), format!("--destination={}", folder.path().display())];
        let mut reference = format!("{}/{}", chart.repository, chart.name);
        if scheme == "oci" {
            arguments
                .extend((chart.is_insecure || is_loopback(host)).then(|| "--plain-http".into()));
        } else if let Some(added) =
            self.added().iter().find(|it| it.url.trim_end_matches('/') == chart.repository)
        {
            helm(&["repo", "update", "--", &added.name])?;
            reference = format!("{}/{}", added.name, chart.name);
        } else {
            arguments.push(format!("--repo={}", chart.repository));
            reference.clone_from(&chart.name);
        }
        let is_word = version
            .trim_start_matches('v')
            .starts_with(|c: char| c.is_ascii_alphabetic() && c != 'x');
        match scheme {
            "oci" if version.starts_with("sha256:") => reference = format!("{reference}@{version}"),
            "oci" if is_word => reference = format!("{reference}:{version}"),
            // A tag cannot hold the `+` of a version.
            "oci" if version.contains('_') => {
                arguments.push(format!("--version={}", version.replace('_', "+")));
            }
            _ => arguments.extend((!version.is_empty()).then(|| format!("--version={version}"))),
        }
        arguments.extend(["--".into(), reference]);
        helm(&arguments)?;
        let archive =
            std::fs::read_dir(folder.path()).ok().and_then(|mut files| files.next()?.ok());
        let archive = archive.ok_or("Helm fetched nothing")?.path();
        let read = std::fs::File::open(archive).and_then(|file| read_limited(file, Vec::new()));
        read.map_err(|error| format!("cannot read what Helm fetched: {error}"))
    }

    fn added(&self) -> &[AddedRepository] {
        // Helm fails where none has been added.
        let list = || serde_json::from_slice(&helm(&["repo", "list", "--output=json"]).ok()?).ok();
        self.added.get_or_init(|| list().unwrap_or_default())
    }
}

/// Any other scheme would start one of Helm's plugins, and a password would end up in the lock file.
fn scheme_and_host(chart: &RemoteChart) -> Result<(&str, &str), String> {
    let known = chart
        .repository
        .split_once("://")
        .filter(|(scheme, _)| ["http", "https", "oci"].contains(scheme));
    let (scheme, rest) = known.ok_or("its repository is neither an HTTP nor an OCI one")?;
    let host = rest.split('/').next().unwrap_or(rest);
    if host.contains('@') {
        return Err("its repository's address holds a login; give that to `helm repo add` or `helm registry login`".into());
    }
    if scheme != "oci" && chart.name.contains(':') {
        return Err("its name is an address".into());
    }
    Ok((scheme, host))
}

fn is_loopback(host: &str) -> bool {
    ["localhost", "127.0.0.1", "[::1]"]
        .contains(&host.rsplit_once(':').map_or(host, |(name, _)| name))
}

fn helm(arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>, String> {
    match program::command("helm").args(arguments).output() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => {
            let errors = String::from_utf8_lossy(&output.stderr);
            let line = errors
                .lines()
                .find_map(|line| line.strip_prefix("Error: "))
                .or(errors.lines().next_back());
            Err(line.unwrap_or("Helm failed").into())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err("`helm` is not on the PATH".into())
        }
        Err(error) => Err(format!("cannot run `helm`: {error}")),
    }
}
