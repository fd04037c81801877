//! Nodes are equal by value: key order, quoting and position play no part.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;

use super::{Node, Value};

/// Above this many keys, an index is cheaper than a search for each.
const SEARCHED_KEYS: usize = 16;

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        let len = self.children().len();
        if self.value() != other.value() || len != other.children().len() {
            return false;
        }
        if !self.is_map() {
            self.items().eq(other.items())
        } else if len <= SEARCHED_KEYS {
            self.fields().all(|field| other.get(field.key()) == Some(field))
        } else {
            let others: HashMap<_, _> = other.fields().map(|field| (field.key(), field)).collect();
            self.fields().all(|field| others.get(field.key()) == Some(&field))
        }
    }
}

// A document never holds NaN: the reader refuses it.
impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.value() {
            Value::Null => state.write_u8(0),
            Value::Bool(value) => value.hash(state),
            Value::Int(value) => value.hash(state),
            Value::Float(value) => value.to_bits().hash(state),
            Value::Str(value) => value.hash(state),
            Value::List => self.items().for_each(|item| item.hash(state)),
            Value::Map => {
                let hasher = foldhash::quality::FixedState::default();
                let hashes = self.fields().map(|field| hasher.hash_one((field.key(), field)));
                state.write_u64(hashes.fold(0, u64::wrapping_add));
            }
        }
    }
}
