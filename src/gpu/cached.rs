//! A value that is made again only when what it depends on changes.

use crate::error::Result;

pub struct Cached<K, V>(Option<(K, V)>);

impl<K, V> Default for Cached<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Cached<K, V> {
    /// The value that was last made.
    pub fn last(&mut self) -> Option<&mut V> {
        self.0.as_mut().map(|(_, value)| value)
    }

    /// The value for `key`. An old one is dropped first, so that its memory is free for the new one
    /// unless a frame in flight still holds it.
    pub fn get(&mut self, key: K, make: impl FnOnce(&K) -> Result<V>) -> Result<&mut V> {
        self.0.take_if(|(made_for, _)| *made_for != key);
        match &mut self.0 {
            Some((_, value)) => Ok(value),
            empty => {
                let value = make(&key)?;
                Ok(&mut empty.insert((key, value)).1)
            }
        }
    }
}
