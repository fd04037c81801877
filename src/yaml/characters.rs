//! Characters that YAML forbids, and those that only look like its punctuation.
//!
//! Upstream: go.yaml.in/yaml/v2/readerc.go, for the forbidden ones.

use super::limits::MAX_KEY_CHARS;
use super::paste_artifacts;
use super::problem::{Cause, Read};
use crate::finding::{Finding, Findings, Place, Rule, Severity};
use crate::source::Span;
use crate::tree::storage::Flag;
use crate::tree::{Node, Style};

pub(super) const CURLY_QUOTES: [char; 6] = ['“', '”', '„', '‘', '’', '‚'];

/// A space that YAML reads as a letter.
pub(super) fn is_false_space(character: char) -> bool {
    !character.is_ascii() && character.is_whitespace() || character == '\u{200b}'
}

/// What one pass over a document tells before it is parsed.
#[derive(Clone, Copy)]
pub(super) struct Survey {
    /// Whether the text is all printable ASCII and white space.
    pub is_ordinary: bool,
    pub lines: usize,
}

impl Survey {
    pub fn of(text: &str) -> Self {
        let (chunks, rest) = text.as_bytes().as_chunks();
        let mut last = [b' '; 64];
        last[..rest.len()].copy_from_slice(rest);
        let mut survey = Self { is_ordinary: true, lines: 0 };
        for chunk in chunks {
            survey.add(chunk);
        }
        survey.add(&last);
        survey
    }

    /// It has no branches, so it vectorises.
    #[inline(always)]
    fn add(&mut self, chunk: &[u8; 64]) {
        let (mut is_ordinary, mut lines) = (true, 0u8);
        for &byte in chunk {
            let is_break = byte == b'\n';
            is_ordinary &=
                (byte.wrapping_sub(b' ') < 0x5f) | is_break | (byte == b'\r') | (byte == b'\t');
            lines += u8::from(is_break);
        }
        self.is_ordinary &= is_ordinary;
        self.lines += usize::from(lines);
    }
}

/// Kubernetes refuses a control character anywhere, in a comment too.
pub(super) fn refuse_controls(text: &str, span: Span) -> Read<()> {
    let may_start_one = |byte: u8| matches!(byte, ..9 | 11 | 12 | 14..32 | 0x7f | 0xc2 | 0xef);
    if !text[span.range()].bytes().fold(false, |any, byte| any | may_start_one(byte)) {
        return Ok(());
    }
    let is_forbidden = |character: char| match character {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    };
    match text[span.range()].char_indices().find(|(_, character)| is_forbidden(*character)) {
        Some((at, found)) => {
            Err(Cause::ControlCharacter(found).at_offset(span.start as usize + at))
        }
        None => Ok(()),
    }
}

/// Text pasted from a web page is often valid YAML that means something else. This names the
/// cause, once for a document, as the findings that follow from it would be baffling.
pub(super) fn report_lookalikes(root: Node, findings: &mut Findings) {
    findings.extend(first_lookalike(root));
}

/// Where an error points at such a character, this makes it name the cause, and drops the findings
/// that follow from it. A false space changes the document's shape, so that all others do.
pub fn blame_lookalikes(findings: &mut Vec<Finding>) {
    let cause_of = |finding: &Finding| {
        let raw = finding.location.text();
        if raw.len() <= MAX_KEY_CHARS { lookalike(raw) } else { None }
    };
    let Some((index, cause)) = findings.iter().enumerate().find_map(|(index, finding)| {
        Some((index, cause_of(finding).filter(|_| finding.severity == Severity::Error)?))
    }) else {
        return;
    };
    let mut culprit = findings.remove(index);
    let (message, help) = words(&cause);
    (culprit.message, culprit.help, culprit.fix) = (message, Some(help.into()), None);
    findings.retain(|finding| cause == Cause::CurlyQuote && cause_of(finding).is_none());
    findings.push(culprit);
}

fn first_lookalike(node: Node) -> Option<Finding> {
    let warning = |cause, place: Place| {
        let (message, help) = words(&cause);
        Finding::warning(Rule::SuspiciousValue, place, message).help(help)
    };
    let key = node.raw_key();
    let is_bare = node.style() == Style::Plain && node.as_str().is_some();
    (lookalike(key).map(|cause| warning(cause, Place::key(node))))
        .or_else(|| Some(warning(lookalike(if is_bare { node.raw() } else { "" })?, node.into())))
        .or_else(|| {
            node.children()
                .filter(|child| !child.slot().has(Flag::Aliased))
                .find_map(first_lookalike)
        })
}

/// What is amiss with a key or a value as it is written.
fn lookalike(raw: &str) -> Option<Cause> {
    if raw.is_ascii() || raw.starts_with(['"', '\'']) {
        return None;
    }
    let first_word = raw.split(' ').next().unwrap_or_default();
    let follows_indicator = first_word
        .split_once(is_false_space)
        .is_some_and(|(before, _)| matches!(before, "" | "-") || before.ends_with(':'));
    if follows_indicator {
        return Some(Cause::NonBreakingSpace);
    }
    paste_artifacts::lookalike_cause(raw.chars().next()?)
        .filter(|cause| *cause != Cause::CurlyQuote || raw.ends_with(CURLY_QUOTES))
}

fn words(cause: &Cause) -> (String, &'static str) {
    let (message, help) = match cause {
        Cause::NonBreakingSpace => (
            "a non-breaking or invisible space is read as text here, not as a space",
            "replace every such space in the file with an ordinary one",
        ),
        Cause::CurlyQuote => {
            ("curly quotes are read as part of the text", "replace them with straight quotes")
        }
        Cause::ByteOrderMark => (
            "an invisible byte order mark is read as text here",
            "delete it, or type the line again",
        ),
        _ => return cause.words(),
    };
    (message.into(), help)
}
