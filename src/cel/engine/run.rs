//! The state of one evaluation: its arena, its two meters, and the ways it can stop.

use std::cell::{Cell, RefCell};

use bumpalo::Bump;
use foldhash::HashMap;

use super::{List, Map, Trace, Value, Variables};
use crate::schema::ListType;
use crate::tree::{Node, NodeId};

/// The server's limit on the cost of one run of one rule.
pub const RULE_COST_LIMIT: usize = 1_000_000;
/// Our own limit for all rules of one object. A unit is a loop's turn, an item read or eight bytes.
pub const WORK_LIMIT: usize = 30_000_000;
/// A map with more keys than this gets an index.
const SEARCHED_KEYS: usize = 32;

pub type Outcome<'a, T = Value<'a>> = Result<T, Stop<'a>>;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug)]
pub enum Stop<'a> {
    /// It fails on the server too, for this reason.
    Error(&'a str),
    /// It fails on the server too, because this map lacks this key.
    Missing(&'a (Node<'a>, &'a str)),
    /// An operator or function does not take values of these types.
    Mismatch,
    /// It rests on a value that cannot be judged.
    Unknown,
    /// crdlint cannot evaluate it, for this reason.
    Unsupported(&'a str),
    /// It uses this name, which only a cluster or a policy engine has.
    Undeclared(&'a str),
    /// The server's cost limit is certainly passed.
    TooCostly,
    /// Our own limit is passed.
    TooLong,
}

impl Stop<'_> {
    /// Whether no other operand of `&&` or `||` can decide in its place.
    pub fn is_final(self) -> bool {
        matches!(self, Self::TooCostly | Self::TooLong)
    }

    /// Of two operands that both stopped, one that might have decided outweighs an error.
    pub fn or(self, later: Self) -> Self {
        match (self, later) {
            (Self::Unknown, _) => self,
            (_, Self::Unknown | Self::Unsupported(_) | Self::Undeclared(_)) => later,
            _ => self,
        }
    }
}

/// What the rules of one object have used so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    /// A lower bound on the server's count.
    pub cost: usize,
    pub work: usize,
}

/// What a rule sees as the root's `status`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    AsWritten,
    /// A create, with the status subresource.
    Dropped,
    /// An update, with the status subresource: only the cluster knows.
    Stored,
}

type MapIndexes<'a> = HashMap<(usize, NodeId), HashMap<&'a str, Node<'a>>>;

pub struct Run<'a> {
    arena: &'a Bump,
    pub status: Status,
    pub trace: Option<Trace<'a>>,
    pub variables: Variables<'a>,
    /// Whether a value has been seen whose type the server learns only at run time.
    pub is_dynamic: Cell<bool>,
    cost: Cell<usize>,
    work: Cell<usize>,
    indexes: RefCell<Option<MapIndexes<'a>>>,
}

impl<'a> Run<'a> {
    /// `work` is what the object's earlier rules have used.
    pub fn new(arena: &'a Bump, status: Status, work: usize) -> Self {
        Self {
            arena,
            status,
            trace: None,
            variables: Variables::default(),
            is_dynamic: Cell::new(false),
            cost: Cell::new(0),
            work: Cell::new(work),
            indexes: RefCell::new(None),
        }
    }

    pub fn meter(&self) -> Meter {
        Meter { cost: self.cost.get(), work: self.work.get() }
    }

    /// Whether a message might give away a Secret's value.
    pub fn has_read_secret(&self) -> bool {
        self.trace.as_ref().is_some_and(|trace| trace.has_read_secret.get())
    }

    /// Counts what the server would count, or less.
    #[inline]
    pub fn charge(&self, cost: usize) {
        self.cost.set(self.cost.get().saturating_add(cost));
    }

    /// Evaluates under a cost limit that earlier evaluations have not used up.
    pub(super) fn with_own_cost(&self, evaluate: impl FnOnce() -> Outcome<'a>) -> Outcome<'a> {
        let before = self.cost.replace(0);
        let outcome = evaluate();
        self.cost.set(before);
        outcome
    }

    /// The server charges by size only where it chose the overload when it compiled the rule.
    pub fn charge_overload(&self, cost: usize) {
        self.charge(if self.is_dynamic.get() { cost.min(1) } else { cost });
    }

    /// Counts our own effort, and stops at either limit.
    #[inline]
    pub fn work(&self, units: usize) -> Outcome<'a, ()> {
        self.work.set(self.work.get().saturating_add(units));
        if self.cost.get() > RULE_COST_LIMIT {
            Err(Stop::TooCostly)
        } else if self.work.get() > WORK_LIMIT {
            Err(Stop::TooLong)
        } else {
            Ok(())
        }
    }

    pub fn work_left(&self) -> usize {
        WORK_LIMIT.saturating_sub(self.work.get())
    }

    /// `Node::get`, in constant time.
    #[inline]
    pub fn find(&self, map: Node<'a>, key: &str) -> Option<Node<'a>> {
        if map.children().len() <= SEARCHED_KEYS { map.get(key) } else { self.look_up(map, key) }
    }

    #[cold]
    fn look_up(&self, map: Node<'a>, key: &str) -> Option<Node<'a>> {
        let mut indexes = self.indexes.borrow_mut();
        let identity = (std::ptr::from_ref(map.document()).addr(), map.id());
        let index = indexes.get_or_insert_default().entry(identity);
        let build = || map.fields().map(|field| (field.key(), field)).collect();
        index.or_insert_with(build).get(key).copied()
    }

    pub fn keep<T: Copy>(&self, value: T) -> &'a T {
        self.work.set(self.work.get().saturating_add(size_of::<T>() / 8));
        self.arena.alloc(value)
    }

    pub fn keep_all<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(values)
    }

    pub fn text(&self, text: &str) -> Outcome<'a, &'a str> {
        self.work(text.len() / 8)?;
        Ok(self.arena.alloc_str(text))
    }

    pub fn string(&self, text: &str) -> Outcome<'a> {
        self.text(text).map(Value::Str)
    }

    pub fn bytes(&self, bytes: &[u8]) -> Outcome<'a> {
        self.work(bytes.len() / 8)?;
        Ok(Value::Bytes(self.arena.alloc_slice_copy(bytes)))
    }

    pub fn optional(&self, value: Option<Value<'a>>) -> Value<'a> {
        Value::Optional(value.map(|value| self.keep(value)))
    }

    pub fn list(&self, items: &[Value<'a>]) -> Outcome<'a> {
        self.list_of_type(items, &ListType::Atomic)
    }

    pub fn list_of_type(&self, items: &[Value<'a>], list_type: &'a ListType) -> Outcome<'a> {
        if items.is_empty() && *list_type == ListType::Atomic {
            return Ok(Value::List(List::Computed(&(&[], &ListType::Atomic))));
        }
        self.work(size_of_val(items) / 8)?;
        let items = &*self.arena.alloc_slice_copy(items);
        Ok(Value::List(List::Computed(self.keep((items, list_type)))))
    }

    /// Of two entries with one key, the later stays.
    pub fn map(&self, mut entries: Vec<(Value<'a>, Value<'a>)>) -> Outcome<'a, Map<'a>> {
        self.work(size_of_val(&*entries) / 8)?;
        if entries.iter().any(|(key, _)| key.key().is_none()) {
            return Err(Stop::Unsupported("it builds a map whose keys are not plain values"));
        }
        entries.reverse();
        entries.sort_by_key(|(key, _)| key.key());
        entries.dedup_by_key(|(key, _)| key.key());
        Ok(Map::Computed(self.arena.alloc_slice_copy(&entries)))
    }

    /// An error that the server would meet too.
    #[cold]
    pub fn error(&self, reason: String) -> Stop<'a> {
        self.text(&reason).map_or_else(|stop| stop, Stop::Error)
    }

    /// The error for a text that is not `what`, such as "a duration".
    #[cold]
    pub fn not_a(&self, text: &str, what: &str) -> Stop<'a> {
        self.error(format!("{} is not {what}", crate::text::quoted(text)))
    }
}
