//! A scratch project, and runs of crdlint and git in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const CRDLINT: &str = env!("CARGO_BIN_EXE_crdlint");

pub const FORMATS: [&str; 7] = ["pretty", "short", "json", "sarif", "github", "gitlab", "junit"];

/// A path in this repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Project {
    folder: tempfile::TempDir,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// A git repository on branch `main`, with the files committed.
    pub fn repository(files: &[(&str, &str)]) -> Self {
        let project = Self::new(files);
        project.git("init -q -b main");
        project.commit();
        project
    }

    pub fn copy_of(folder: &Path) -> Self {
        let project = Self::new(&[]);
        for file in files_below(folder) {
            project.write(file.strip_prefix(folder).unwrap(), fs::read(&file).unwrap());
        }
        project
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[cfg(unix)]
    pub fn write_executable(&self, path: &str, text: &str) {
        self.write(path, text);
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(self.path().join(path), executable).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path().join(path)).unwrap()
    }

    /// A program that starts in the project and sees none of the user's git settings.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).env_remove("GITHUB_STEP_SUMMARY").env_remove("NO_COLOR");
        command
            .env("GIT_CONFIG_GLOBAL", self.path().join(".absent"))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    /// Runs crdlint with arguments that are split at spaces.
    pub fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &str, input: &str) -> Run {
        Run::of(self.command(CRDLINT).args(arguments.split_whitespace()), input)
    }

    /// Runs a check with `--format json`, and returns `file:line: severity rule` for each finding.
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        self.run(&format!("{arguments} --format json")).findings()
    }

    /// Runs a git command that must succeed.
    pub fn git(&self, arguments: &str) -> String {
        let run = Run::of(self.command("git").args(arguments.split_whitespace()), "");
        assert_eq!(run.code, 0, "git {arguments}: {}", run.stderr);
        run.stdout.trim().into()
    }

    /// Commits a file's new text, or its removal, and returns what the hook finds in a push of that commit.
    pub fn push_of(&self, path: &str, text: Option<&str>) -> Vec<String> {
        match text {
            Some(text) => self.write(path, text),
            None => std::fs::remove_file(self.path().join(path)).unwrap(),
        }
        self.commit();
        let (new, old) = (self.git("rev-parse HEAD"), self.git("rev-parse HEAD~"));
        let pushed = format!("refs/heads/main {new} refs/heads/main {old}\n");
        let mut findings = self.run_with_input("pre-push origin --format json", &pushed).findings();
        findings.retain(|finding| !finding.ends_with("missing-schema"));
        findings
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
    }
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A program may end without reading its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let run = Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        };
        assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
        run
    }

    /// All that it printed.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no report: exit {}: {}", self.code, self.stderr))
    }

    pub fn findings(&self) -> Vec<String> {
        self.json()["findings"].as_array().unwrap().iter().map(brief).collect()
    }
}

/// A finding of the JSON report as `file:line: severity rule`.
pub fn brief(finding: &Value) -> String {
    let text = |key: &str| finding[key].as_str().unwrap().replace('\\', "/");
    format!("{}:{}: {} {}", text("file"), finding["line"], text("severity"), text("rule"))
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] })
        .collect()
}

/// How a generated file differs from `text`, if it does. `UPDATE_SNAPSHOTS=1` renews the file.
pub fn change_to(name: &str, text: &str) -> Option<String> {
    let path = in_repository(name);
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(&path, text).unwrap();
    }
    let kept = fs::read_to_string(&path).unwrap_or_default();
    if kept == text {
        return None;
    }
    let diff = similar::TextDiff::from_lines(kept.as_str(), text).unified_diff().to_string();
    Some(format!(
        "{name} is stale; if this is right, run the test with UPDATE_SNAPSHOTS=1:\n{diff}"
    ))
}
