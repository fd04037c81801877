//! A program written against the library of 236dd85. It must compile and pass with every later one.

use std::time::Duration;

use crdlint::{
    Base, BaselineUse, ConfigChoice, Error, Format, Options, Release, Rendering, Report,
    ReportOptions, Rule, Severity, Summary,
};

fn main() -> Result<(), Error> {
    let mut options = Options::default();
    options.paths = vec!["-".into()];
    options.stdin =
        Some(b"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, date: {}}".to_vec());
    options.stdin_filename = Some("settings.yaml".into());
    (options.crds, options.schemas, options.packs) = (vec![], vec![], vec![]);
    (options.release, options.config) = (Some(Release(34)), ConfigChoice::None);
    (options.baseline, options.exclude) = (BaselineUse::Ignore, vec!["vendor".to_owned()]);
    (options.force_exclude, options.require_schemas, options.deny_warnings) = (false, true, true);
    (options.check_references, options.verbose) = (true, true);
    let outcome = crdlint::check(&options)?;
    assert_eq!(outcome.exit_code(), 1);
    assert!(outcome.failures.is_empty() && outcome.missing_kinds.is_empty());
    let _: (&[String], &[(std::path::PathBuf, String)]) = (&outcome.notices, &outcome.trace);
    let _: (usize, usize) = options.progress.steps();

    let finding = &outcome.report.findings[0];
    assert_eq!((finding.rule, finding.severity), (Rule::UnknownField, Severity::Error));
    assert_eq!((finding.rule.id(), finding.path.as_deref()), ("unknown-field", Some("date")));
    assert!(
        !finding.message.is_empty() && finding.help.is_some() && !finding.rule.page().is_empty()
    );
    assert!(finding.location.source.path.ends_with("settings.yaml"));
    assert_eq!(&finding.location.source.text[finding.location.span.range()], "date");
    assert_eq!(finding.resource.as_ref().map(|object| object.kind.as_str()), Some("ConfigMap"));
    assert_eq!(finding.fix.as_ref().map(|fix| fix.replacement.as_str()), Some("data"));
    let _: (&[String], Vec<&String>) =
        (&finding.notes, finding.related.iter().map(|r| &r.message).collect());

    // These types are exhaustive, so they cannot gain a field or a variant.
    let Report { findings: _, summary } = outcome.report.clone();
    let Summary { files, resources, valid, invalid, skipped, errors, warnings, ignored, omitted } =
        summary;
    assert_eq!(
        [files, resources, valid, invalid, skipped, errors, warnings, ignored, omitted],
        [1, 1, 0, 1, 0, 1, 0, 0, 0]
    );
    let (Base::Revision(_) | Base::Folder(_)) = Base::Folder("old".into());
    let (ConfigChoice::Nearest | ConfigChoice::File(_) | ConfigChoice::None) = options.config;
    let (BaselineUse::Apply | BaselineUse::Ignore | BaselineUse::Write) = options.baseline;
    let (Severity::Info | Severity::Warning | Severity::Error) = finding.severity;
    let (Format::Pretty
    | Format::Short
    | Format::Json
    | Format::Sarif
    | Format::Github
    | Format::Gitlab
    | Format::Junit) = Format::default();
    let (how, mut text) = (ReportOptions { colour: false, root: None }, Vec::new());
    outcome.report.write(Format::Short, &how, &mut text).expect("writes to memory");
    outcome.report.write_job_summary(&how, &mut text).expect("writes to memory");
    assert!(text.starts_with(b"settings.yaml:1:"));

    let mut rendering = Rendering::default();
    (rendering.allow_remote, rendering.time_limit) = (false, Duration::from_secs(5));
    options.render = Some(rendering);
    assert!(
        Rule::ALL.len() >= 41 && Release::OLDEST <= Release(19) && Release::NEWEST >= Release(37)
    );
    println!("the library of 236dd85 still works");
    Ok(())
}
