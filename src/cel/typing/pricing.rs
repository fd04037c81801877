//! What each function is reckoned to cost, and how large its result can be.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/library/cost.go (EstimateCallCost) and
//! github.com/google/cel-go/checker/cost.go.

use super::term::Term;
use super::types::Type;
use crate::object::Release;

pub const NEW_LIST: u64 = 10;
pub const NEW_MAP: u64 = 30;
/// The cost of reading one byte of a string.
const PER_BYTE: f64 = 0.1;
/// How many states one byte of a pattern is thought to make.
const PER_PATTERN_BYTE: f64 = 0.25;
/// Every named format counts as a pattern of this many bytes.
const FORMAT_PATTERN_BYTES: f64 = 128.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub min: u64,
    pub max: u64,
}

impl Size {
    pub const UNKNOWN: Self = Self::up_to(u64::MAX);

    pub const fn up_to(max: u64) -> Self {
        Self { min: 0, max }
    }

    pub fn exactly(size: u64) -> Self {
        Self { min: size, max: size }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn plus(self, other: Self) -> Self {
        Self { min: self.min.saturating_add(other.min), max: self.max.saturating_add(other.max) }
    }
}

macro_rules! formulas {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Formula {
            Constant,
            $($variant,)*
        }

        impl Formula {
            /// By its name in `functions.txt`.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

formulas! {
    Affix = "affix",
    Append = "append",
    Choice = "choice",
    Compare = "compare",
    Concatenate = "concatenate",
    Contains = "contains",
    Copy = "copy",
    Decode = "decode",
    Distinct = "distinct",
    Encode = "encode",
    Equal = "equal",
    Find = "find",
    Free = "free",
    HoldsCidr = "holds-cidr",
    HoldsIp = "holds-ip",
    Index = "index",
    Join = "join",
    Match = "match",
    Membership = "membership",
    Pairs = "pairs",
    PairsTwice = "pairs-twice",
    Parse = "parse",
    ParseTwice = "parse-twice",
    Quote = "quote",
    Range = "range",
    Read = "read",
    Rebuild = "rebuild",
    Replace = "replace",
    Same = "same",
    Scan = "scan",
    Slice = "slice",
    Sort = "sort",
    Split = "split",
    Validate = "validate",
}

/// The receiver and the arguments of a call.
pub struct Operands<'a> {
    pub terms: &'a [Term<'a>],
    pub sizes: &'a [Option<Size>],
    /// The size of the receiver's items, for the formulas that read them.
    pub item: Size,
}

impl Operands<'_> {
    fn size(&self, position: usize) -> Size {
        self.sizes.get(position).copied().flatten().unwrap_or(Size::UNKNOWN)
    }

    fn ty(&self, position: usize) -> &Type {
        self.terms.get(position).map_or(&Type::Dyn, |term| &term.ty)
    }

    fn literal(&self, position: usize) -> Option<i64> {
        self.terms.get(position)?.integer()
    }

    fn count(&self, position: usize) -> Option<u64> {
        self.literal(position).map(|count| count.max(0).cast_unsigned())
    }

    fn holds_text(&self) -> bool {
        matches!(self.ty(0), Type::List(item) if matches!(**item, Type::String | Type::Bytes))
    }
}

/// Rounds up, and saturates.
fn scaled(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

fn read(bytes: u64) -> u64 {
    scaled(bytes, PER_BYTE)
}

/// A call that makes a list, at a price for each of `count` steps.
fn listing(count: u64, factor: f64) -> (u64, Option<Size>) {
    (scaled(count, factor).saturating_add(1 + NEW_LIST), Some(Size::up_to(count)))
}

pub fn sorting(items: u64, has_text_keys: bool) -> (u64, Option<Size>) {
    listing(items.saturating_mul(items), if has_text_keys { 2.0 + PER_BYTE } else { 2.0 })
}

impl Formula {
    pub fn reads_items(self) -> bool {
        matches!(self, Self::Scan | Self::Join)
    }

    /// The cost of the call without its operands, and the size of its result if that is known.
    pub fn price(self, operands: &Operands, release: Release) -> (u64, Option<Size>) {
        let (first, second) = (operands.size(0), operands.size(1));
        let search = || {
            read(first.max.saturating_add(1)).saturating_mul(scaled(second.max, PER_PATTERN_BYTE))
        };
        let pairs = first.max.saturating_mul(second.max);
        let text_argument = if *operands.ty(1) == Type::String { read(second.max) } else { 0 };
        match self {
            Self::Free => (0, None),
            Self::Constant | Self::Index => (1, None),
            Self::Same => (1, operands.sizes.first().copied().flatten()),
            Self::Choice => (0, Some(second.union(operands.size(2)))),
            Self::Equal => (equality(operands), None),
            Self::Compare => (read(first.max.min(second.max)), None),
            Self::Append => (1, Some(first.plus(second))),
            Self::Concatenate => (read(first.plus(second).max), Some(first.plus(second))),
            Self::Membership => (scaled(second.max, 1.0), None),
            Self::Affix => (read(second.max), None),
            Self::Contains => (read(first.max).saturating_mul(read(second.max)), None),
            Self::Match => (search(), None),
            Self::Find => (search(), Some(Size::up_to(first.max))),
            Self::Read => (read(first.max), None),
            Self::Copy => (read(first.max), Some(first)),
            Self::Encode => {
                (read(first.max), Some(Size { max: first.max.wrapping_mul(4), ..first }))
            }
            Self::Decode => (read(first.max), Some(Size { min: first.min / 4, ..first })),
            Self::Quote => {
                (read(first.max), Some(Size::up_to(first.max.wrapping_mul(2).wrapping_add(2))))
            }
            Self::Replace => (scaled(first.max, 2.0 * PER_BYTE), Some(replaced(operands))),
            Self::Split => {
                let pieces = operands.literal(2).map_or(first.max, i64::cast_unsigned);
                (scaled(first.max, 2.0 * PER_BYTE), Some(Size::up_to(pieces)))
            }
            Self::Join => {
                let bytes = joined(operands);
                (read(bytes), Some(Size::up_to(bytes)))
            }
            Self::Scan if !matches!(operands.ty(0), Type::List(_)) => (read(first.max), None),
            Self::Scan => {
                let each = if operands.holds_text() { read(operands.item.max) } else { 0 };
                (first.max.saturating_mul(each.saturating_add(1)), None)
            }
            Self::Pairs => (scaled(pairs, 1.0).saturating_add(1), None),
            Self::PairsTwice => (scaled(pairs, 2.0).saturating_add(1), None),
            Self::Parse | Self::ParseTwice if !release.since(34) => (1, None),
            Self::Parse => (read(first.max), None),
            Self::ParseTwice => (scaled(first.max, 2.0 * PER_BYTE), None),
            Self::HoldsIp => (text_argument.saturating_add(4), None),
            Self::HoldsCidr => (text_argument.saturating_add(7), None),
            Self::Validate => {
                (scaled(read(second.max), FORMAT_PATTERN_BYTES * PER_PATTERN_BYTE), None)
            }
            Self::Slice => {
                let end = operands.count(2).unwrap_or(first.max);
                listing(end.wrapping_sub(operands.count(1).unwrap_or(0)), 1.0)
            }
            Self::Range => listing(operands.count(0).unwrap_or(u64::MAX), 1.0),
            Self::Rebuild => listing(first.max, operands.count(1).unwrap_or(1) as f64),
            Self::Distinct => sorting(first.max, false),
            Self::Sort => sorting(first.max, operands.holds_text()),
        }
    }
}

fn equality(operands: &Operands) -> u64 {
    match (operands.ty(0), operands.ty(1)) {
        (Type::Library("url"), Type::Library(_)) => {
            operands.sizes.get(1).copied().flatten().map_or(1, |size| read(size.max))
        }
        (Type::Library("format"), Type::Library(_)) => 7,
        (Type::Library(_), Type::Library(_)) => 1,
        _ => read(operands.size(0).max.min(operands.size(1).max)),
    }
}

fn replaced(operands: &Operands) -> Size {
    let (text, old, new) = (operands.size(0).max, operands.size(1).min, operands.size(2).max);
    Size::up_to(match old {
        0 => text.saturating_add(1).saturating_mul(new).saturating_add(text),
        _ if new <= old => text,
        _ => text.div_ceil(old).saturating_mul(new),
    })
}

fn joined(operands: &Operands) -> u64 {
    let count = operands.size(0).max;
    let item = if matches!(operands.ty(0), Type::List(_)) { operands.item.max } else { 0 };
    let separator = if operands.terms.len() > 1 { operands.size(1).max } else { 0 };
    count.saturating_mul(item).saturating_add(separator.saturating_mul(count.saturating_sub(1)))
}
