//! Loads the peers' libraries, and owns what they allocate.

use std::ffi::c_void;
use std::ptr::NonNull;

use libloading::Library;

/// A peer's sketch, which only its own library can read.
pub type Handle = NonNull<c_void>;

pub struct Peer {
    pub name: String,
    library: &'static Library,
}

impl Peer {
    /// Every build whose name starts with `prefix`, of which there is at least one.
    pub fn load(prefix: &str) -> Vec<Self> {
        let folder = std::env::var_os("SKETCHLET_PEERS").expect("start this with benches/native/run");
        let mut peers = Vec::new();
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_string_lossy().into_owned();
            if name.starts_with(prefix) {
                // SAFETY: `run` built this library from `peers/`, and it is never unloaded.
                let library = unsafe { Library::new(&path) }.unwrap();
                peers.push(Self { name, library: Box::leak(Box::new(library)) });
            }
        }
        assert!(!peers.is_empty(), "{prefix} was not built");
        peers.sort_by(|a, b| a.name.cmp(&b.name));
        peers
    }

    /// # Safety
    ///
    /// `F` is the type of the function `name`.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> F {
        // SAFETY: the caller gives the type.
        *unsafe { self.library.get(name.as_bytes()) }.unwrap()
    }

    /// # Safety
    ///
    /// `created` is what this peer's `create` returned, and has no other owner.
    pub unsafe fn own(&self, created: Option<Handle>) -> Sketch {
        let handle = created.unwrap_or_else(|| panic!("{} could not make a sketch", self.name));
        // SAFETY: every peer has a `destroy` of this type.
        Sketch { handle, destroy: unsafe { self.function("destroy") } }
    }
}

pub struct Sketch {
    pub handle: Handle,
    destroy: unsafe extern "C" fn(Handle),
}

impl Drop for Sketch {
    fn drop(&mut self) {
        // SAFETY: this is the handle's one owner.
        unsafe { (self.destroy)(self.handle) }
    }
}
