//! Draws and picks k3d scenes with OpenGL 3.3 core, in a window or with no display.
//!
//! ```
//! use k3d_core::{Document, view::Viewer};
//! use k3d_gl::{Gpu, View};
//!
//! let mut doc = Document::default();
//! let mut view = View::new(&Gpu::headless()?, Default::default());
//! view.render(doc.scene()?)?;
//! assert_eq!(view.image()?.size, view.settings.size);
//! # Ok::<(), k3d_core::Error>(())
//! ```

mod cull;
mod detail;
mod device;
mod gpu;
mod layout;
mod occlusion;
mod pass;
mod pick;
mod picture;
mod program;
mod sieve;
mod understudy;
mod upload;
mod view;

pub use device::Window;
pub use gpu::{Gpu, GpuStats, LazyGpu};
pub use pick::Figure;
pub use picture::check_picture_name;
pub use view::View;
