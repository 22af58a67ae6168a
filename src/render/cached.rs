//! A value that is made again only when what it depends on changes.

use crate::Result;
use crate::vulkan::Device;

pub struct Cached<K, V>(Option<(K, V)>);

impl<K, V> Default for Cached<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Cached<K, V> {
    /// The value for `key`. An old one may belong to a frame in flight, so the device goes idle
    /// before it is dropped; and it is dropped first, so that two never take memory at once.
    pub fn get(&mut self, device: &Device, key: K, make: impl FnOnce(&K) -> Result<V>) -> Result<&mut V> {
        if self.0.as_ref().is_some_and(|(made_for, _)| *made_for != key) {
            device.wait_idle()?;
            self.0 = None;
        }
        match &mut self.0 {
            Some((_, value)) => Ok(value),
            empty => {
                let value = make(&key)?;
                Ok(&mut empty.insert((key, value)).1)
            }
        }
    }
}
