//! What a schema says only in its descriptions.
//!
//! Only phrases that proved reliable on real CRDs are read. They are searched for by hand, since
//! compiling regular expressions would take longer than checking a file does.

use super::Schema;
use crate::finding::Location;

/// What a description opens with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Deprecated,
    OutputOnly,
}

/// Fields of one map, of which at most one may be set.
#[derive(Debug)]
pub struct Group {
    /// Each member's keys from the map down.
    pub members: Vec<Vec<Box<str>>>,
    /// The field whose description says so, or `None` for the map's own.
    pub stated_by: Option<Box<str>>,
    pub location: Option<Location>,
}

impl PartialEq for Group {
    fn eq(&self, other: &Self) -> bool {
        self.members == other.members
    }
}

impl Schema {
    /// Whether the description opens with `Immutable.`, perhaps after `Required.` or `Optional.`.
    pub fn is_marked_immutable(&self) -> bool {
        let mut words = self.text().split_whitespace();
        let first = words.find(|word| !matches!(*word, "Required." | "Optional."));
        first.and_then(|word| word.strip_prefix("Immutable")).is_some_and(|rest| {
            rest.starts_with(['.', ',']) || rest.is_empty() && words.next().is_none()
        })
    }

    fn text(&self) -> &str {
        self.description.as_deref().unwrap_or_default()
    }

    /// The description on one line.
    pub fn unwrapped_description(&self) -> String {
        self.text().split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// The resource name in `Should be in the format "projects/{{projectID}}/topics/{{topicID}}"`.
pub fn external_format(external: &Schema) -> Option<Box<str>> {
    let text = external.unwrapped_description();
    let (_, rest) = text.split_once("Should be in the format ")?;
    let (format, rest) = rest.strip_prefix(['"', '`'])?.split_once(['"', '`'])?;
    let is_the_only_one = !rest.contains('/');
    (is_the_only_one && format.starts_with("projects/")).then(|| format.into())
}

pub fn marker(schema: &Schema) -> Option<Marker> {
    let text = schema.text().trim_start();
    let opens_with = |word| {
        text.strip_prefix(word).is_some_and(|rest: &str| !rest.starts_with(char::is_alphanumeric))
    };
    if opens_with("DEPRECATED") || opens_with("Deprecated") {
        Some(Marker::Deprecated)
    } else {
        opens_with("Output only").then_some(Marker::OutputOnly)
    }
}

/// Reads `Possible values: ["A", "B"]`. Lists in other forms are too often stale or misplaced.
pub fn documented_values(schema: &Schema) -> Vec<Box<str>> {
    let has_enum = schema.constraints.as_ref().is_some_and(|limits| !limits.allowed.is_empty());
    if has_enum || !schema.text().contains("Possible") {
        return Vec::new();
    }
    let text = schema.unwrapped_description();
    let list = text.split_once("Possible values: ").and_then(|(_, list)| {
        serde_json::Deserializer::from_str(list).into_iter().next().and_then(Result::ok)
    });
    list.unwrap_or_default()
}

/// The kind that a reference's descriptions name, from the most reliable phrase to the least.
pub fn target_kind(external: &Schema, name: Option<&Schema>) -> Option<Box<str>> {
    let external = external.unwrapped_description();
    let name = name.map(Schema::unwrapped_description).unwrap_or_default();
    let after = |text: &str, phrases: &[&str], noun: &str| {
        let tails = phrases.iter().flat_map(|phrase| text.split(phrase).skip(1));
        tails.filter_map(|tail| kind_before(tail, noun)).last()
    };
    after(&external, &[" of a ", " of an "], "resource")
        .or_else(|| after(&name, &[" of a ", " of an "], "resource"))
        .or_else(|| after(&external, &["externally managed "], ""))
}

fn kind_before(text: &str, noun: &str) -> Option<Box<str>> {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let kind = word.trim_matches(['`', '\'', '"', '.']);
    let is_kind = kind.starts_with(|c: char| c.is_ascii_uppercase())
        && kind.bytes().all(|b| b.is_ascii_alphanumeric());
    let is_whole_name = !rest.starts_with(char::is_uppercase) || word.ends_with('.');
    (is_kind && is_whole_name && rest.starts_with(noun)).then(|| kind.into())
}

/// The groups that the descriptions of a map and of its fields state.
pub fn exclusive_groups(map: &Schema) -> Vec<Group> {
    let fields = map.properties.iter().map(|(key, schema)| (Some(key), &**schema));
    let mut groups = Vec::new();
    for (key, speaker) in fields.chain((!map.properties.is_empty()).then_some((None, map))) {
        if !["one of", "one\nof", "both"].iter().any(|hint| speaker.text().contains(hint)) {
            continue;
        }
        for sentence in speaker.unwrapped_description().split(". ") {
            let members = members(sentence, key, map);
            // A field that speaks of others alone means its own fields, or another place.
            let names_speaker = key.is_none_or(|key| members.iter().any(|path| *path[0] == *key));
            let (stated_by, location) = (key.map(Box::from), speaker.location.clone());
            let group = Group { members, stated_by, location };
            if group.members.len() > 1 && names_speaker && !groups.contains(&group) {
                groups.push(group);
            }
        }
    }
    groups
}

fn members(sentence: &str, speaker: Option<&str>, map: &Schema) -> Vec<Vec<Box<str>>> {
    const CONDITIONS: [&str; 4] = ["if", "when", "unless", "except"];
    const VERBS: [&str; 8] = ["may", "must", "can", "should", "is", "are", "will", "needs"];
    let sentence = sentence.to_lowercase();
    let words = sentence.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
    let words: Vec<_> =
        words.map(|word| word.trim_matches('.')).filter(|w| !w.is_empty()).collect();
    let phrase = words.windows(3).enumerate().find_map(|(start, phrase)| match phrase {
        ["exactly" | "only" | "most", "one", "of"] => {
            let list = words[start + 3..].split(|word| VERBS.contains(word)).next()?;
            Some((&words[..start], list))
        }
        ["but", "not", "both"] => Some((&words[..start.min(1)], &words[..start])),
        _ => None,
    });
    let Some((opening, list)) = phrase else { return Vec::new() };
    if opening.iter().any(|word| CONDITIONS.contains(word)) {
        return Vec::new();
    }
    let names_itself = list.windows(2).any(|pair| matches!(pair, ["this", "field" | "property"]));
    let itself = speaker.filter(|_| names_itself).map(|key| vec![key.into()]);
    let mut members: Vec<_> =
        list.iter().filter_map(|word| resolve(word, map)).chain(itself).collect();
    members.sort();
    // A field does not exclude what lies in it.
    members.dedup_by(|inner, outer| inner.starts_with(outer));
    members
}

/// Finds the field that a lower-cased, perhaps dotted name means. Prose often gives the name in
/// the operator's own API: in snake case, or without `Ref`.
fn resolve(name: &str, map: &Schema) -> Option<Vec<Box<str>>> {
    let mut schema = map;
    let step = |word: &str| {
        let word = word.replace('_', "");
        let (key, child) = ["", "ref", "refs"].iter().find_map(|suffix| {
            let wanted = format!("{word}{suffix}");
            schema.properties.iter().find(|(key, _)| key.eq_ignore_ascii_case(&wanted))
        })?;
        schema = child;
        Some(key.into())
    };
    name.split('.').map(step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::document;

    fn described(text: &str) -> Schema {
        Schema { description: Some(text.into()), ..Schema::default() }
    }

    fn groups(description: &str) -> Vec<String> {
        let text = format!(
            "properties: {{diskRef: {{description: {description:?}}}, name: {{}}, imageUrl: {{}}, \
             raw: {{properties: {{source: {{}}}}}}}}"
        );
        let groups = exclusive_groups(&Schema::read(document(&text).root()));
        groups.iter().flat_map(|group| &group.members).map(|path| path.join(".")).collect()
    }

    #[test]
    fn only_an_opening_marker_counts() {
        for text in ["Immutable.", "Immutable", "Required.\nImmutable. A name.", "Immutable, too"] {
            assert!(described(text).is_marked_immutable(), "{text}");
        }
        for text in ["A name. Immutable.", "Immutable tags are kept.", "immutable.", "ImmutableX."]
        {
            assert!(!described(text).is_marked_immutable(), "{text}");
        }
    }

    #[test]
    fn reads_only_quoted_lists_of_values() {
        let values = documented_values(&described("A mode. Possible\nvalues: [\"A\",\n\"B\"]."));
        assert_eq!(values, ["A".into(), "B".into()]);
        assert!(documented_values(&described("Possible values: A, B")).is_empty());
    }

    #[test]
    fn finds_a_group_under_other_spellings() {
        assert_eq!(
            groups("Only one of `disk` or image_url may have a name."),
            ["diskRef", "imageUrl"]
        );
        assert_eq!(
            groups("Give this property or raw.source but not both."),
            ["diskRef", "raw.source"]
        );
    }

    #[test]
    fn leaves_conditions_and_other_fields_alone() {
        assert!(groups("If it is raw, only one of disk or name can be set.").is_empty());
        assert!(groups("Only one of name or imageUrl can be set.").is_empty());
        assert!(groups("Only one of disk or raw.sources can be set.").is_empty());
    }

    #[test]
    fn names_the_target_of_a_reference() {
        let target = |external, name| target_kind(&described(external), Some(&described(name)));
        assert_eq!(
            target("The `email` field of an `Account`\nresource.", ""),
            Some("Account".into())
        );
        assert_eq!(target("An ID.", "The name of a Disk resource."), Some("Disk".into()));
        assert_eq!(target("An externally managed Disk. Give a URL.", ""), Some("Disk".into()));
        assert_eq!(target("An externally managed Cloud Disk.", "The name of a thing."), None);
    }
}
