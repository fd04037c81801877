//! Runs the examples on every rule's page.

use crdlint::Rule;

use crate::support::{Project, Run};

#[test]
fn every_page_shows_a_failing_and_a_passing_example() {
    let complaints: Vec<_> = Rule::ALL
        .iter()
        .filter_map(|rule| Some(format!("{}: {}", rule.id(), check(*rule).err()?)))
        .collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

fn check(rule: Rule) -> Result<(), String> {
    if !rule.page().starts_with(&format!("# {}\n\n", rule.id())) || !rule.summary().ends_with('.') {
        return Err("the page must open with its id and a summary of one line".into());
    }
    let mentions =
        |run: &Run| format!("{}{}", run.stdout, run.stderr).contains(&format!("[{}]", rule.id()));
    let failing = run_example(rule.page(), "Failing example")?;
    if !mentions(&failing) {
        return Err(format!("the failing example gives:\n{}{}", failing.stdout, failing.stderr));
    }
    let passing = run_example(rule.page(), "Passing example")?;
    if mentions(&passing) || passing.code != 0 {
        return Err(format!("the passing example gives:\n{}{}", passing.stdout, passing.stderr));
    }
    Ok(())
}

fn run_example(page: &str, title: &str) -> Result<Run, String> {
    let example = section(page, title).ok_or(format!("no section `{title}`"))?;
    let project = Project::new(&[]);
    let mut arguments = "";
    for (info, text) in section(page, "Setup").into_iter().chain([example]).flat_map(blocks) {
        match info.split('"').nth(1) {
            Some(file) => project.write(file, text),
            None if info == "sh" => arguments = text.trim().trim_start_matches("crdlint"),
            None => {}
        }
    }
    Ok(project.run(&format!("{arguments} --format short")))
}

fn section<'a>(page: &'a str, title: &str) -> Option<&'a str> {
    page.split("\n## ").find_map(|section| section.strip_prefix(title))
}

/// Each fenced block's first line and its text.
fn blocks(section: &str) -> impl Iterator<Item = (&str, &str)> {
    section.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}
