//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::deploy::render::Rendering;
use crate::object::Release;
use crate::report::Format;
use crate::run::{Base, BaselineUse, ConfigChoice, Options};

/// Tells you offline which Kubernetes manifests your cluster would refuse
#[derive(Parser)]
#[command(
    name = "crdlint",
    version,
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true
)]
#[command(after_help = "Exit status: 0 no errors, 1 errors found, 2 the run could not do its job.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: CheckArgs,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print a rule's page, or the fields of a kind
    Explain {
        /// A rule such as `unknown-field`, or a kind and field such as `Deployment.spec.selector`.
        /// Without one, the list of rules
        #[arg(value_name = "RULE|KIND[.FIELD]")]
        subject: Option<String>,
        #[command(flatten)]
        schemas: SchemaArgs,
    },
    /// Copy CRDs into .crdlint/, where every run finds them, and pin their sources
    Import(ImportArgs),
    /// Check the commits of a push; git runs this as a hook
    PrePush(Box<PrePushArgs>),
    /// Print a script that completes crdlint's options in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Files and folders to check; `-` is standard input [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Where standard input would live, for the config, CRDs and messages
    #[arg(long, value_name = "PATH", help_heading = "Input")]
    pub stdin_filename: Option<PathBuf>,
    /// Leave out paths that match, as in .gitignore (repeats)
    #[arg(long, value_name = "PATTERN", help_heading = "Input")]
    pub exclude: Vec<String>,
    /// Apply excludes to named files too, as a hook needs
    #[arg(long, help_heading = "Input")]
    pub force_exclude: bool,
    /// Run Helm on each chart, and Kustomize where a build needs a remote, a chart or a plugin
    #[arg(long, conflicts_with_all = ["fix", "diff"], help_heading = "Input")]
    pub render: bool,
    /// Let Kustomize fetch remote bases and charts
    #[arg(long, requires = "render", help_heading = "Input")]
    pub allow_remote: bool,
    /// How long one overlay or chart may take [default: 60]
    #[arg(long, value_name = "SECONDS", requires = "render", help_heading = "Input")]
    pub render_timeout: Option<u64>,
    /// Check each object as an update of itself in the merge base of REF and HEAD
    #[arg(long, value_name = "REF", group = "earlier", help_heading = "Updates")]
    pub base: Option<String>,
    /// Compare with REF itself and not with the merge base, as after a force push
    #[arg(long, requires = "base", help_heading = "Updates")]
    pub exact_base: bool,
    /// Check each object as an update of itself in DIR, which mirrors the checked folder
    #[arg(long, value_name = "DIR", group = "earlier", help_heading = "Updates")]
    pub base_dir: Option<PathBuf>,
    /// Report only the findings that the base lacks, in whichever file
    #[arg(long, requires = "earlier", conflicts_with = "write_baseline", help_heading = "Updates")]
    pub only_new: bool,
    #[command(flatten)]
    pub schemas: SchemaArgs,
    #[command(flatten)]
    pub strictness: StrictnessArgs,
    /// Accept today's findings, so that later runs fail only on new ones
    #[arg(long, conflicts_with = "no_baseline", help_heading = "Strictness")]
    pub write_baseline: bool,
    /// Apply the corrections that are safe, and report what is left
    #[arg(long, conflicts_with = "write_baseline", help_heading = "Fixes")]
    pub fix: bool,
    /// Print those corrections as a diff, in place of the report, and change nothing
    #[arg(long, conflicts_with_all = ["fix", "write_baseline"], help_heading = "Fixes")]
    pub diff: bool,
    /// Print the objects that Kustomize builds from one folder, in place of the report
    #[arg(long, conflicts_with_all = ["fix", "diff", "write_baseline", "watch", "render", "stdin_filename", "base", "base_dir"], help_heading = "Output")]
    pub build: bool,
    /// With --build, print the objects of this Flux Kustomization or Argo CD Application
    #[arg(
        long,
        value_name = "[CLUSTER:][NAMESPACE/]NAME",
        requires = "build",
        help_heading = "Output"
    )]
    pub unit: Option<String>,
    /// List the clusters and their units, with what is not checked and what to do about it
    #[arg(long, conflicts_with_all = ["build", "diff"], help_heading = "Output")]
    pub coverage: bool,
    /// Check again whenever a file changes
    #[arg(long, conflicts_with_all = ["fix", "diff", "write_baseline", "stdin_filename"], help_heading = "Output")]
    pub watch: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
#[command(
    after_help = "With no source and no option, it restores the copies that the lock file pins."
)]
pub struct ImportArgs {
    /// A file, a folder, a chart archive, `-`, a git address (URL//PATH?ref=REF), or a project (NAME[@REF])
    #[arg(value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    pub sources: Vec<String>,
    /// The tag, branch or commit of a git source
    #[arg(long = "ref", value_name = "REF", requires = "sources")]
    pub reference: Option<String>,
    /// Where a git source keeps its CRDs (repeats)
    #[arg(long = "path", value_name = "PATH", requires = "sources")]
    pub paths: Vec<String>,
    /// Take only the kinds that the repository uses and lacks, from the sources or from known projects
    #[arg(long)]
    pub missing: bool,
    /// Pin the Helm charts that the repository's releases name, and fetch those that the cache lacks
    #[arg(long, conflicts_with = "sources")]
    pub charts: bool,
    /// Move pins to the newest release or commit, and say what changed
    #[arg(long, conflicts_with = "missing")]
    pub update: bool,
    /// Print the names of the known projects
    #[arg(long, exclusive = true)]
    pub list: bool,
}

#[derive(Args)]
pub struct PrePushArgs {
    /// The remote's name, as git passes it
    pub remote: Option<String>,
    /// The remote's address, as git passes it
    pub url: Option<String>,
    /// Write this repository's pre-push hook, with the other options given here
    #[arg(long, conflicts_with = "remote")]
    pub install: bool,
    /// Also check what Helm makes of the releases and charts that the push changes
    #[arg(long)]
    pub render: bool,
    #[command(flatten)]
    pub schemas: SchemaArgs,
    #[command(flatten)]
    pub strictness: StrictnessArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Schemas")]
pub struct SchemaArgs {
    /// More CRDs: a file, a folder or a chart archive (repeats)
    #[arg(long, value_name = "PATH")]
    pub crds: Vec<PathBuf>,
    /// A cluster's OpenAPI dump, or JSON Schemas in kubeconform's layouts (repeats)
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub schemas: Vec<String>,
    /// What the cluster already holds: policies, bindings, parameters, Namespaces, LimitRanges (repeats)
    #[arg(long, value_name = "PATH")]
    pub policies: Vec<PathBuf>,
    /// The release that built-in kinds are checked against, such as 1.34 [default: the newest]
    #[arg(long, value_name = "VERSION")]
    pub kubernetes_version: Option<KubernetesVersion>,
    /// A rule pack of your own (repeats)
    #[arg(long = "pack", value_name = "FILE")]
    pub packs: Vec<PathBuf>,
    /// Use this config in place of the nearest crdlint.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no crdlint.toml
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Strictness")]
pub struct StrictnessArgs {
    /// Make a custom resource with no schema an error
    #[arg(long)]
    pub require_schemas: bool,
    /// Fail on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Warn of a `name` reference whose target is nowhere in the checked files
    #[arg(long)]
    pub check_references: bool,
    /// Report the findings in the baseline too
    #[arg(long)]
    pub no_baseline: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// How the report on standard output is written
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Also write the report to a file, such as sarif=crdlint.sarif (repeats)
    #[arg(long = "output", value_name = "FORMAT=FILE", value_parser = output_file)]
    pub files: Vec<(Format, PathBuf)>,
    /// When to use colour
    #[arg(long, value_enum, value_name = "WHEN", default_value_t)]
    pub color: clap::ColorChoice,
    /// Say what was done with each file and object, and show findings of severity `info`
    #[arg(long, short)]
    pub verbose: bool,
}

impl OutputArgs {
    /// The reports that a command line asks for, though it does not parse as a whole.
    pub fn salvaged(arguments: &[OsString]) -> Self {
        let words: Vec<_> = arguments.iter().map(|word| word.to_string_lossy()).collect();
        let mut words = words.iter().take_while(|word| *word != "--").peekable();
        let mut salvaged = Self::default();
        while let Some(word) = words.next() {
            let next = words.peek().map_or("", |next| next);
            match word.split_once('=').unwrap_or((word, next)) {
                ("--format", name) => {
                    salvaged.format = Format::from_str(name, false).unwrap_or_default()
                }
                ("--output", file) => salvaged.files.extend(output_file(file)),
                _ => {}
            }
        }
        salvaged
    }
}

fn output_file(text: &str) -> Result<(Format, PathBuf), String> {
    let Some((format, file)) = text.split_once('=').filter(|(_, file)| !file.is_empty()) else {
        return Err(
            "write FORMAT=FILE, such as sarif=crdlint.sarif; --format chooses what is printed"
                .into(),
        );
    };
    let names = Format::value_variants()
        .iter()
        .filter_map(|format| Some(format.to_possible_value()?.get_name().into()));
    let format = Format::from_str(format, false)
        .map_err(|_| format!("use {}", crate::text::listed(names, "or")))?;
    Ok((format, file.into()))
}

/// Only a chart's `kubeVersion` asks for the patch level.
#[derive(Clone, Copy)]
pub struct KubernetesVersion {
    release: Release,
    patch_level: Option<u32>,
}

impl FromStr for KubernetesVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let third = text.split(['-', '+']).next().and_then(|numbers| numbers.split('.').nth(2));
        Ok(Self { release: text.parse()?, patch_level: third.and_then(|it| it.parse().ok()) })
    }
}

impl SchemaArgs {
    pub fn rendering(&self) -> Rendering {
        Rendering {
            patch_level: self.kubernetes_version.and_then(|it| it.patch_level),
            ..Rendering::default()
        }
    }

    pub fn options(&self) -> Options {
        let config = match &self.config {
            Some(path) => ConfigChoice::File(path.clone()),
            None if self.no_config => ConfigChoice::None,
            None => ConfigChoice::Nearest,
        };
        Options {
            crds: self.crds.clone(),
            schemas: self.schemas.clone(),
            policies: self.policies.clone(),
            packs: self.packs.clone(),
            release: self.kubernetes_version.map(|version| version.release),
            config,
            ..Options::default()
        }
    }
}

impl StrictnessArgs {
    pub fn tighten(&self, options: Options) -> Options {
        Options {
            require_schemas: self.require_schemas,
            deny_warnings: self.deny_warnings,
            check_references: self.check_references,
            baseline: if self.no_baseline { BaselineUse::Ignore } else { BaselineUse::Apply },
            ..options
        }
    }
}

impl CheckArgs {
    pub fn options(&self) -> Options {
        let options = self.strictness.tighten(self.schemas.options());
        Options {
            paths: self.paths.clone(),
            stdin_filename: self.stdin_filename.clone(),
            exclude: self.exclude.clone(),
            force_exclude: self.force_exclude,
            render: self.render.then(|| Rendering {
                allow_remote: self.allow_remote,
                time_limit: self
                    .render_timeout
                    .map_or(Rendering::default().time_limit, Duration::from_secs),
                ..self.schemas.rendering()
            }),
            base: self.base.clone().map(Base::Revision).or(self.base_dir.clone().map(Base::Folder)),
            exact_base: self.exact_base,
            only_new: self.only_new,
            lists_units: self.coverage,
            baseline: if self.write_baseline { BaselineUse::Write } else { options.baseline },
            verbose: self.output.verbose,
            ..options
        }
    }
}
