//! Translates Go's syntax to that of `regex_syntax`.
//!
//! The dialects look alike and differ in dozens of details, so nothing is passed through: every
//! character is escaped, and every flag is applied to the atoms that it covers.
//!
//! Upstream: src/regexp/syntax/parse.go in Go.

use std::fmt::Write;

const MAX_REPEAT: u32 = 1000;
pub const MAX_DEPTH: usize = 250;
/// What the table of one `\p` adds to a pattern's size.
const UNICODE_CLASS_SIZE: usize = 1000;
/// What ignoring case adds for a class that may span much of Unicode, since folding walks it.
const WIDE_FOLD_SIZE: usize = 10_000;
const NOTHING: &str = r"[^\x00-\x{10FFFF}]";
const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];

pub struct Translation {
    pub text: String,
    /// An estimate of the effort of compiling it: its instructions, and the tables of its classes.
    pub size: usize,
}

/// The error says why Go refuses the pattern.
pub fn translate(pattern: &str) -> Result<Translation, String> {
    let mut translator = Translator { rest: pattern, ..Translator::default() };
    while let Some(next) = translator.next() {
        translator.step(next)?;
    }
    if !translator.outer.is_empty() {
        return Err("a `(` is not closed".into());
    }
    let size = translator.instructions.saturating_add(translator.tables) + 1;
    Ok(Translation { text: translator.out, size })
}

#[derive(Default)]
struct Translator<'a> {
    rest: &'a str,
    out: String,
    group: Group,
    outer: Vec<Group>,
    last: Last,
    /// At least as many as the pattern so far compiles to.
    instructions: usize,
    /// The size of its classes, which repeats do not copy.
    tables: usize,
}

#[derive(Clone, Copy, Default)]
struct Group {
    ignores_case: bool,
    multi_line: bool,
    dot_takes_newline: bool,
    ungreedy: bool,
    /// The most copies of anything in the group that its counted repeats make.
    copies: u32,
    instructions_before: usize,
}

/// What a repetition operator would apply to.
#[derive(Clone, Copy, Default)]
enum Last {
    #[default]
    Nothing,
    Atom {
        copies: u32,
        instructions: usize,
    },
    Repetition,
}

impl Translator<'_> {
    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn step(&mut self, next: char) -> Result<(), String> {
        match next {
            '(' => self.open()?,
            ')' => self.close()?,
            '|' => {
                self.out.push('|');
                self.instructions += 1;
                self.last = Last::Nothing;
            }
            '^' => self.atom(if self.group.multi_line { "(?m:^)" } else { "^" }),
            '$' => self.atom(if self.group.multi_line { "(?m:$)" } else { "$" }),
            '.' => self.atom(if self.group.dot_takes_newline { "(?s:.)" } else { "." }),
            '[' => {
                let class = self.class()?;
                self.atom(&class);
            }
            '*' => self.repeat(0, None)?,
            '+' => self.repeat(1, None)?,
            '?' => self.repeat(0, Some(1))?,
            '{' => match self.counts() {
                Some((min, max)) => self.repeat(min, max)?,
                None => self.literal('{'.into()),
            },
            '\\' => self.escape()?,
            other => self.literal(other.into()),
        }
        Ok(())
    }

    fn atom(&mut self, text: &str) {
        if self.group.ignores_case {
            let _ = write!(self.out, "(?i:{text})");
        } else {
            self.out.push_str(text);
        }
        self.instructions += 1;
        self.last = Last::Atom { copies: 1, instructions: 1 };
    }

    fn literal(&mut self, code: u32) {
        match char::from_u32(code) {
            Some(c) if c.is_alphanumeric() => self.atom(c.encode_utf8(&mut [0; 4])),
            Some(_) => self.atom(&format!(r"\x{{{code:X}}}")),
            None => self.atom(NOTHING),
        }
    }

    fn open(&mut self) -> Result<(), String> {
        let outer = self.group;
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.rest.starts_with(start)) {
            return Err("Go has no lookahead or lookbehind".into());
        } else if self.eat("?P<") || self.eat("?<") {
            let is_word = |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
            match self.rest.split_once('>') {
                Some((name, rest)) if !name.is_empty() && is_word(name) => self.rest = rest,
                _ => return Err("a group's name must be letters, digits and `_`".into()),
            }
        } else if self.eat("?") && self.flags()? == ')' {
            return Ok(());
        }
        if self.outer.len() == MAX_DEPTH {
            return Err("its groups are nested too deeply".into());
        }
        self.outer.push(outer);
        self.group.copies = 1;
        self.group.instructions_before = self.instructions;
        self.instructions += 1;
        self.out.push_str("(?:");
        self.last = Last::Nothing;
        Ok(())
    }

    /// Reads the flags after `(?`, and gives the `:` or `)` that ends them.
    fn flags(&mut self) -> Result<char, String> {
        let (mut on, mut may_end) = (true, true);
        loop {
            match self.next() {
                Some('i') => self.group.ignores_case = on,
                Some('m') => self.group.multi_line = on,
                Some('s') => self.group.dot_takes_newline = on,
                Some('U') => self.group.ungreedy = on,
                Some('-') if on => {
                    (on, may_end) = (false, false);
                    continue;
                }
                Some(end @ (':' | ')')) if may_end => return Ok(end),
                _ => return Err("after `(?` Go takes only the flags i, m, s and U".into()),
            }
            may_end = true;
        }
    }

    fn close(&mut self) -> Result<(), String> {
        let copies = self.group.copies;
        let instructions = self.instructions - self.group.instructions_before;
        self.group = self.outer.pop().ok_or("a `)` closes nothing")?;
        self.group.copies = self.group.copies.max(copies);
        self.out.push(')');
        self.last = Last::Atom { copies, instructions };
        Ok(())
    }

    /// Reads `n}`, `n,}` or `n,m}`. After anything else, the `{` is literal text.
    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        let end = self.rest.find(|c: char| !c.is_ascii_digit() && c != ',')?;
        let rest = self.rest[end..].strip_prefix('}')?;
        let number = |digits: &str| {
            let is_number = !digits.is_empty() && !digits.contains(',');
            (is_number && (digits == "0" || !digits.starts_with('0')))
                .then(|| digits.parse().unwrap_or(u32::MAX))
        };
        let counts = match self.rest[..end].split_once(',') {
            None => number(&self.rest[..end]).map(|count| (count, Some(count)))?,
            Some((min, "")) => (number(min)?, None),
            Some((min, max)) => (number(min)?, Some(number(max)?)),
        };
        self.rest = rest;
        Some(counts)
    }

    fn repeat(&mut self, min: u32, max: Option<u32>) -> Result<(), String> {
        let count = max.unwrap_or(min).max(1);
        let (copies, instructions) = match self.last {
            Last::Nothing => return Err("a repetition has nothing to repeat".into()),
            Last::Repetition => return Err("one repetition directly follows another".into()),
            Last::Atom { copies, instructions } => (copies.saturating_mul(count), instructions),
        };
        if max.is_some_and(|max| max < min) {
            return Err("a repetition's counts are in the wrong order".into());
        } else if copies > MAX_REPEAT {
            return Err(format!("it repeats something more than {MAX_REPEAT} times"));
        }
        self.group.copies = self.group.copies.max(copies);
        // Each copy may need a split, and a loop one more.
        self.instructions += (instructions + 1) * count as usize + 1 - instructions;
        let lazy = if self.eat("?") == self.group.ungreedy { "" } else { "?" };
        let max = max.map(|max| max.to_string()).unwrap_or_default();
        let _ = write!(self.out, "{{{min},{max}}}{lazy}");
        self.last = Last::Repetition;
        Ok(())
    }

    fn escape(&mut self) -> Result<(), String> {
        let anchors = [("A", "^"), ("z", "$"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, anchor)) = anchors.iter().find(|(letter, _)| self.eat(letter)) {
            self.atom(anchor);
        } else if self.eat("Q") {
            let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
            self.rest = rest;
            quoted.chars().for_each(|c| self.literal(c.into()));
        } else if let Some(class) = self.escaped_class()? {
            self.atom(&class);
        } else {
            let code = self.escaped_char()?;
            self.literal(code);
        }
        Ok(())
    }

    /// Reads what follows a backslash, if it names a class.
    fn escaped_class(&mut self) -> Result<Option<String>, String> {
        let Some(letter) = self.rest.chars().next().filter(|c| "dswpDSWP".contains(*c)) else {
            return Ok(None);
        };
        self.next();
        let mut negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".into(),
            's' => r"\t\n\f\r ".into(),
            'w' => "0-9A-Za-z_".into(),
            _ if self.eat("{") => {
                negated ^= self.eat("^");
                let (name, rest) = self.rest.split_once('}').ok_or(r"a `\p{` is not closed")?;
                self.rest = rest;
                unicode_class(name)?
            }
            _ => unicode_class(&self.next().map(String::from).unwrap_or_default())?,
        };
        if matches!(letter, 'p' | 'P') {
            self.tables += UNICODE_CLASS_SIZE;
        }
        Ok(Some(format!("[{}{members}]", if negated { "^" } else { "" })))
    }

    /// Reads what follows a backslash as one code point, which may be a surrogate.
    fn escaped_char(&mut self) -> Result<u32, String> {
        let start = self.rest;
        let first = self.next().ok_or("it ends with a backslash")?;
        let octal = start.bytes().take(3).take_while(|b| matches!(b, b'0'..=b'7')).count();
        let code = match first {
            '0'..='7' if first == '0' || octal > 1 => {
                self.rest = &start[octal..];
                u32::from_str_radix(&start[..octal], 8).ok()
            }
            '1'..='9' => return Err("Go has no backreferences".into()),
            'x' => self.hexadecimal(),
            'a' => Some(0x07),
            'f' => Some(0x0C),
            'n' => Some(0x0A),
            'r' => Some(0x0D),
            't' => Some(0x09),
            'v' => Some(0x0B),
            other => (other.is_ascii() && !other.is_ascii_alphanumeric()).then_some(other.into()),
        };
        code.ok_or_else(|| format!(r"Go does not know the escape `\{first}`"))
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        let (digits, rest) = if self.eat("{") {
            self.rest.split_once('}')?
        } else {
            self.rest.split_at_checked(2)?
        };
        self.rest = rest;
        let code = u32::from_str_radix(digits, 16).ok();
        code.filter(|code| *code <= char::MAX.into() && !digits.starts_with('+'))
    }

    /// Reads what follows a `[`.
    fn class(&mut self) -> Result<String, String> {
        let negation = if self.eat("^") { "^" } else { "" };
        let mut members = String::new();
        while members.is_empty() || !self.eat("]") {
            members += &self.class_member()?;
            // Each member is merged with all before it.
            self.tables += 1 + members.len() / 256;
        }
        if self.group.ignores_case && (members.contains('^') || members.contains(r"\p")) {
            self.tables += WIDE_FOLD_SIZE;
        }
        Ok(format!("[{negation}{members}]"))
    }

    fn class_member(&mut self) -> Result<String, String> {
        let start = self.rest;
        if let Some((name, rest)) = start.strip_prefix("[:").and_then(|rest| rest.split_once(":]"))
        {
            self.rest = rest;
            return match POSIX_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
                true => Ok(format!("[:{name}:]")),
                false => Err("a `[:name:]` names no class".into()),
            };
        }
        if self.eat("\\") {
            match self.escaped_class()? {
                Some(class) => return Ok(class),
                None => self.rest = start,
            }
        }
        let low = self.class_char()?;
        let is_range = !self.rest.starts_with("-]") && self.eat("-");
        let high = if is_range { self.class_char()? } else { low };
        if high < low {
            return Err("a range of characters runs backwards".into());
        }
        if self.group.ignores_case {
            self.tables +=
                WIDE_FOLD_SIZE * ((high - low) as usize >> 8) / (char::MAX as usize >> 8);
        }
        // No string holds a surrogate, and `regex_syntax` refuses to name one.
        let low = char::from_u32(low).map_or(0xE000, u32::from);
        let high = char::from_u32(high).map_or(0xD7FF, u32::from);
        Ok(if low <= high { format!(r"\x{{{low:X}}}-\x{{{high:X}}}") } else { NOTHING.into() })
    }

    fn class_char(&mut self) -> Result<u32, String> {
        match self.next().ok_or("a `[` is not closed")? {
            '\\' => self.escaped_char(),
            other => Ok(other.into()),
        }
    }
}

/// Go knows general categories and scripts, and no other property.
fn unicode_class(name: &str) -> Result<String, String> {
    let class = match name {
        "Any" => r"\p{Any}".into(),
        "Cs" => NOTHING.into(),
        _ if name.len() <= 2 && name != "Yi" => format!(r"\p{{gc={name}}}"),
        _ => format!(r"\p{{sc={name}}}"),
    };
    let is_name = name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.bytes().all(|b| b.is_ascii_alphabetic() || b == b'_');
    match is_name && regex_syntax::parse(&class).is_ok() {
        true => Ok(class),
        false => Err(r"a `\p` names no Unicode category or script".into()),
    }
}
