//! A context, with what its views share.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use k3d_core::cache::{Entry, Key};
use k3d_core::{Cache, Result};

use crate::detail::Workshop;
use crate::device::{Device, Program};
use crate::program::{Programs, Variant};

/// A GL context and the meshes and programs that live in it. Clones share them, on one thread.
#[derive(Clone)]
pub struct Gpu(Rc<Shared>);

struct Shared {
    /// Keyed like the document's cache, so a buffer goes when its array does.
    resident: Cache,
    programs: RefCell<Programs>,
    bytes_uploaded: Cell<usize>,
    workshop: Arc<Workshop>,
    device: Device,
}

/// What a [`Gpu`] holds and has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GpuStats {
    /// The buffers and textures it holds.
    pub objects: usize,
    /// Their memory.
    pub bytes: usize,
    /// The shader programs it holds.
    pub programs: usize,
    /// All that was ever uploaded, or laid out to be read in place.
    pub bytes_uploaded: usize,
}

impl Gpu {
    /// A context that shows nothing. On Linux it needs no display. The error says what to install.
    pub fn headless() -> Result<Self> {
        cfg_select! {
            target_os = "linux" => Device::headless().map(Self::new),
            _ => Self::in_hidden_window(),
        }
    }

    /// A context in a window that never shows. It must be made on the main thread.
    pub fn in_hidden_window() -> Result<Self> {
        crate::Window::hidden().map(|window| window.gpu().clone())
    }

    pub(crate) fn new(device: Device) -> Self {
        Self(Rc::new(Shared {
            resident: Cache::default(),
            programs: RefCell::default(),
            bytes_uploaded: Cell::new(0),
            workshop: Arc::default(),
            device,
        }))
    }

    /// The driver's name for itself.
    pub fn renderer(&self) -> &str {
        &self.0.device.renderer
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        self.0.device.is_software
    }

    /// Whether it draws from this process's arrays, and not from copies. Most software renderers can.
    pub fn reads_in_place(&self) -> bool {
        self.0.device.snap().is_some()
    }

    /// What it holds and has done.
    pub fn stats(&self) -> GpuStats {
        let (resident, programs) = (self.0.resident.stats(), self.0.programs.borrow().count());
        GpuStats {
            objects: resident.entries,
            bytes: resident.bytes,
            programs,
            bytes_uploaded: self.0.bytes_uploaded.get(),
        }
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn device(&self) -> &Device {
        &self.0.device
    }

    pub(crate) fn workshop(&self) -> &Arc<Workshop> {
        &self.0.workshop
    }

    pub(crate) fn begin_pass(&self) {
        self.0.programs.borrow_mut().begin_pass();
    }

    pub(crate) fn program(&self, variant: Variant) -> Result<Rc<Program>> {
        self.0.programs.borrow_mut().get(self.device(), variant)
    }

    /// The object under `key`, uploaded on first use.
    pub(crate) fn resident<E: Entry>(
        &self,
        key: &Key,
        upload: impl FnOnce(&Device) -> Result<E>,
    ) -> Result<E> {
        self.0.resident.try_get_or_build(key, || {
            upload(self.device())
                .inspect(|object| self.0.bytes_uploaded.update(|bytes| bytes + object.bytes()))
        })
    }
}

/// A [`Gpu::headless`] that starts on first use, so that a program that draws nothing needs no GL.
#[derive(Default)]
pub struct LazyGpu(OnceCell<Gpu>);

impl LazyGpu {
    /// The context. After a failure, the next call tries again.
    pub fn get(&self) -> Result<&Gpu> {
        let gpu = self.0.get().cloned().map_or_else(Gpu::headless, Ok)?;
        Ok(self.0.get_or_init(|| gpu))
    }
}
