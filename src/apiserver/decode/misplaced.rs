//! Finds the map that a badly indented key was meant for.

use crate::catalog::embedded::object_meta;
use crate::schema::{Additional, Schema};
use crate::text::code;
use crate::tree::{Edit, Node};

/// A larger map was not typed by hand, and searching it for each of its keys is quadratic.
pub const HINTED_KEYS: usize = 256;
const SEARCHED_LEVELS: usize = 6;

/// The outermost value whose schema is known, which gives the schemas of all within it.
#[derive(Clone, Copy)]
pub struct Outermost<'a> {
    pub node: Node<'a>,
    pub schema: &'a Schema,
}

/// Where a key belongs: in `map`, or in its field `holder`, which may be absent.
#[derive(Clone, Copy)]
pub struct Home<'a> {
    map: Node<'a>,
    holder: Option<&'a str>,
    /// How many maps further out than the key's own `map` is.
    levels_up: usize,
}

/// An unknown key, with the map that holds it.
#[derive(Clone, Copy)]
pub struct UnknownKey<'a> {
    pub field: Node<'a>,
    pub map: Node<'a>,
    pub schema: &'a Schema,
    pub outermost: Option<Outermost<'a>>,
}

impl<'a> Outermost<'a> {
    /// A CRD says little of `metadata`, so what lies in it has ObjectMeta's schema.
    fn schema_at(self, node: Node) -> Option<&'a Schema> {
        let is_metadata = |field: &Node| {
            field.key() == "metadata"
                && field.parent().is_some_and(|map| {
                    self.schema.descendant(self.node, map).is_some_and(|own| is_resource(map, own))
                })
        };
        match node.ancestors().find(is_metadata) {
            Some(metadata) => object_meta().descendant(metadata, node),
            None => self.schema.descendant(self.node, node),
        }
    }
}

impl<'a> UnknownKey<'a> {
    /// A home one level of indentation away, which is likelier than a misspelling.
    pub fn next_door(self) -> Option<Home<'a>> {
        let key = self.field.key();
        let above = self.key_above().filter(|above| {
            holders(self.map, self.schema, key).any(|(name, _)| name == above.key())
        });
        let emptied = above.filter(|above| above.is_null()).map(|above| self.down(above.key()));
        let up =
            || self.outer_maps().take(1).find_map(|(home, schema)| self.up(home, schema, false));
        let written =
            holders(self.map, self.schema, key).filter_map(|(name, _)| self.map.get(name));
        let mut with_room = above.into_iter().chain(written).filter(|holder| lacks(*holder, key));
        emptied.or_else(up).or_else(|| Some(self.down(with_room.next()?.key())))
    }

    /// A home that is worth naming where no spelling is close.
    pub fn further_off(self) -> Option<Home<'a>> {
        let takes_any_key = |above: &Node| match self.schema.field(above.key()) {
            Some(holder) if above.is_null() => match &holder.additional {
                Additional::Schema(values) => values.takes_type_of(self.field),
                _ => holder.preserves_unknown_fields,
            },
            _ => false,
        };
        let only_holder = || only(holders(self.map, self.schema, self.field.key()));
        (self.key_above().filter(takes_any_key).map(|above| self.down(above.key())))
            .or_else(|| self.outer_maps().find_map(|(home, schema)| self.up(home, schema, true)))
            .or_else(|| only_holder().map(|(name, _)| self.down(name)))
            .or_else(|| self.across())
    }

    /// Whether a key of the same map is unknown too.
    pub fn is_unknown(self, sibling: Node) -> bool {
        let key = sibling.key();
        let is_implied =
            ["apiVersion", "kind", "metadata"].contains(&key) && is_resource(self.map, self.schema);
        self.schema.field(key).is_none() && !is_implied && !key.starts_with('$')
    }

    /// The last known key before this one.
    fn key_above(self) -> Option<Node<'a>> {
        let before = self.map.fields().take_while(|other| other.id() != self.field.id());
        before.filter(|other| !self.is_unknown(*other)).last()
    }

    fn outer_maps(self) -> impl Iterator<Item = (Home<'a>, &'a Schema)> {
        let maps = self.map.ancestors().skip(1).filter(|node| node.is_map());
        maps.zip(1..=SEARCHED_LEVELS).map_while(move |(map, levels_up)| {
            Some((Home { map, holder: None, levels_up }, self.outermost?.schema_at(map)?))
        })
    }

    fn up(self, home: Home<'a>, schema: &Schema, must_fit: bool) -> Option<Home<'a>> {
        let declared = schema.properties.get(self.field.key())?;
        (lacks(home.map, self.field.key()) && (!must_fit || declared.takes_type_of(self.field)))
            .then_some(home)
    }

    fn down(self, holder: &'a str) -> Home<'a> {
        Home { map: self.map, holder: Some(holder), levels_up: 0 }
    }

    /// From `metadata` to `spec`, or the other way round.
    fn across(self) -> Option<Home<'a>> {
        let (home, schema) = self.outer_maps().next()?;
        let key = self.field.key();
        let fitting = holders(home.map, schema, key).filter(|(name, declared)| {
            [*name, self.map.key()].contains(&"metadata")
                && declared.takes_type_of(self.field)
                && home.map.get(name).is_none_or(|holder| lacks(holder, key))
        });
        let (name, _) = only(fitting).filter(|_| is_resource(home.map, schema))?;
        Some(Home { holder: Some(name), ..home })
    }
}

impl Home<'_> {
    pub fn is(self, other: Self) -> bool {
        self.map.id() == other.map.id() && self.holder == other.holder
    }

    /// Keeps a misplaced key from also being missing where it belongs.
    pub fn stand_in(self, key: &str) -> Option<Edit> {
        let (map, key) = match self.holder.map(|name| (name, self.map.get(name))) {
            None => (self.map, key),
            Some((name, None)) => (self.map, name),
            Some((_, Some(holder))) if holder.is_null() => {
                return Some(Edit::MarkOpaque(holder.id()));
            }
            Some((_, Some(holder))) => (holder.items().last().unwrap_or(holder), key),
        };
        (map.is_map() && lacks(map, key)).then(|| Edit::InsertOpaque(map.id(), key.into()))
    }

    pub fn advice(self, keys: usize) -> String {
        let (subject, them) =
            if keys == 1 { ("this key belongs", "it") } else { ("these keys belong", "them") };
        let levels = match self.levels_up {
            0 | 1 => "one level".into(),
            more => format!("{more} levels"),
        };
        match self.holder {
            Some(holder) if self.levels_up > 0 => format!("{subject} in {}", code(holder)),
            Some(holder) => format!("{subject} {levels} down, in {}", code(holder)),
            None if self.map.parent().is_none() => {
                format!("{subject} {levels} up, at the top of the object: indent {them} less")
            }
            None => format!("{subject} {levels} up, in {}: indent {them} less", self.map.name()),
        }
    }
}

/// The fields of a map that declare `key`, themselves or in their items, each with that schema.
fn holders<'a>(
    map: Node,
    schema: &'a Schema,
    key: &'a str,
) -> impl Iterator<Item = (&'a str, &'a Schema)> + use<'a> {
    let is_resource = is_resource(map, schema);
    let fields = (schema.properties.iter().map(|(name, child)| (name, &**child)))
        .filter(move |(name, _)| !(is_resource && ["metadata", "status"].contains(name)));
    fields.chain(is_resource.then(|| ("metadata", object_meta()))).filter_map(
        move |(name, child)| {
            Some((name, &**child.items.as_deref().unwrap_or(child).properties.get(key)?))
        },
    )
}

fn is_resource(map: Node, schema: &Schema) -> bool {
    schema.embedded_resource || map.parent().is_none() && map.get("apiVersion").is_some()
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

pub fn lacks(map: Node, key: &str) -> bool {
    map.children().len() <= HINTED_KEYS && map.get(key).is_none()
}
