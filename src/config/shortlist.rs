//! Narrows many `[[ignore]]`s or `[[override]]`s to the few that may match, so that a finding or
//! a file need not meet them all.
//!
//! Whatever matches `apps/web-*.yaml` holds words that start with `apps`, `web` and `yaml`. So an
//! entry is filed under the rarest such word of its patterns.

use foldhash::HashMap;

/// Only this much of a word's start is compared.
const LONGEST_KEY: usize = 64;

/// Patterns of which one must match, and in which only `*` is special.
pub type Condition = Vec<String>;

#[derive(Default)]
pub struct Shortlist {
    by_key: HashMap<String, Vec<usize>>,
    /// The entries whose patterns promise no word.
    always: Vec<usize>,
}

impl Shortlist {
    /// Each entry is a list of conditions that must all be met. An empty condition is always met.
    pub fn new(entries: &[Vec<Condition>]) -> Self {
        let mut uses: HashMap<&str, usize> = HashMap::default();
        for key in entries.iter().flatten().flatten().flat_map(|pattern| keys(pattern)) {
            *uses.entry(key).or_default() += 1;
        }
        let mut shortlist = Self::default();
        for (number, conditions) in entries.iter().enumerate() {
            let choices = conditions.iter().filter_map(|condition| rarest_keys(condition, &uses));
            match choices.min_by_key(|keys| keys.iter().map(|key| uses[key]).sum::<usize>()) {
                Some(keys) => {
                    for key in keys {
                        shortlist.by_key.entry(key.into()).or_default().push(number);
                    }
                }
                None => shortlist.always.push(number),
            }
        }
        shortlist
    }

    /// The numbers of the entries that may match, in order. `texts` are all that conditions read.
    pub fn candidates<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Vec<usize> {
        let mut numbers = self.always.clone();
        for word in texts.into_iter().flat_map(|text| text.split(is_separator)) {
            for end in 1..=word.len().min(LONGEST_KEY) {
                numbers.extend(self.by_key.get(&word[..end]).into_iter().flatten());
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

/// One key for each pattern, or `None` where the condition can be met without any.
fn rarest_keys<'p>(condition: &'p Condition, uses: &HashMap<&str, usize>) -> Option<Vec<&'p str>> {
    if condition.is_empty() {
        return None;
    }
    // A short key is also the start of many other words.
    let commonness = |key: &&str| (uses[key], std::cmp::Reverse(key.len()));
    condition.iter().map(|pattern| keys(pattern).min_by_key(commonness)).collect()
}

/// The starts of words that any match of the pattern holds.
fn keys(pattern: &str) -> impl Iterator<Item = &str> {
    let words = pattern.split(|c| c != '*' && is_separator(c));
    let starts = words.map(|word| &word[..word.find('*').unwrap_or(word.len()).min(LONGEST_KEY)]);
    starts.filter(|start| !start.is_empty())
}

fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_meets_few_of_many_entries() {
        for pattern in ["apps/webN/deploy.yaml", "apps/web-N-*.yaml", "**/webN*"] {
            let entry = |number: usize| {
                vec![vec!["Deployment".into()], vec![pattern.replace('N', &number.to_string())]]
            };
            let shortlist = Shortlist::new(&(1000..6000).map(entry).collect::<Vec<_>>());
            let path = pattern.replace('N', "1234").replace('*', "x");
            assert_eq!(shortlist.candidates([&*path, "Deployment"]), [234], "{pattern}");
        }
    }

    #[test]
    fn no_entry_that_matches_is_left_out() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |letters: &str, most| -> String {
            let letters: Vec<_> = letters.chars().collect();
            (0..random.usize(..=most)).map(|_| letters[random.usize(..letters.len())]).collect()
        };
        let entries: Vec<_> =
            (0..100).map(|_| vec![vec![text("ab-é*", 4), text("ab-*", 4)]]).collect();
        let shortlist = Shortlist::new(&entries);
        let texts: Vec<_> = (0..200).map(|_| text("ab-é", 5)).collect();
        for (number, entry) in entries.iter().enumerate() {
            let patterns = entry[0].iter().map(|one| format!("^{}$", one.replace('*', ".*")));
            let patterns = regex::RegexSet::new(patterns).unwrap();
            for text in texts.iter().filter(|text| patterns.is_match(text)) {
                assert!(shortlist.candidates([&**text]).contains(&number), "{entry:?} {text}");
            }
        }
    }
}
