//! Completion scripts. clap's take the first word for a subcommand or for a path, and ours may be either.

use clap::CommandFactory;
use clap_complete::Shell;

use super::args::Cli;

pub fn script(shell: Shell) -> String {
    let (mut command, mut bytes) = (Cli::command(), Vec::new());
    clap_complete::generate(shell, &mut command, "crdlint", &mut bytes);
    let script = String::from_utf8_lossy(&bytes);
    match shell {
        Shell::Zsh => {
            let lines = script.split_inclusive('\n').filter(|line| !line.starts_with("'::paths "));
            lines
                .collect::<String>()
                .replace(":: :_crdlint_commands", ":: :{_crdlint_commands; _files}")
                .replace("$line[2]", "$line[1]")
                // After a path, the rest of the line is completed as if that were the program.
                .replacen("\n        esac\n", "\n            (*) _crdlint ;;\n        esac\n", 1)
        }
        Shell::Fish => {
            let names: Vec<_> = command.get_subcommands().map(|it| it.get_name()).collect();
            let without_one = format!("-n \"not __fish_seen_subcommand_from {}\"", names.join(" "));
            script.replace("-n \"__fish_crdlint_needs_command\"", &without_one)
        }
        _ => script.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zsh_takes_a_subcommand_or_a_path_first() {
        let script = script(Shell::Zsh);
        assert!(!script.contains("::paths") && !script.contains("$line[2]"));
        assert!(script.contains("{_crdlint_commands; _files}") && script.contains("(*) _crdlint"));
    }

    #[test]
    fn fish_offers_options_after_a_path() {
        let script = script(Shell::Fish);
        let render = script.lines().find(|line| line.contains(" -l render ")).unwrap();
        assert!(render.contains("not __fish_seen_subcommand_from explain import"), "{render}");
    }
}
