//! Turns k3d nodes and painters into a plugin. They are written with `k3d-core` exactly as built-in ones are.
//!
//! ```
//! use k3d_core::prelude::*;
//!
//! /// Draws the points.
//! #[derive(Painter)]
//! struct DotPainter {}
//!
//! impl ImeshPainter for DotPainter {
//!     fn paint_mesh(&self, mesh: &Mesh, state: &mut PainterRenderState) -> Result<()> {
//!         state.show(Draw::points(mesh.points().clone()).size(4.0), Component::Point)
//!     }
//! }
//!
//! k3d_sdk::export!(DotPainter);
//!
//! let draws = k3d_sdk::testing::paint(DotPainter {}, &k3d_sdk::testing::cube())?;
//! assert_eq!(draws[0].primitive_count(), 8);
//! # Ok::<(), k3d_core::Error>(())
//! ```
//!
//! The plugin has its own copy of the core. Only the C interface lies between that and the program's, so
//! neither the compilers nor the versions of the core need to match.

#![allow(unsafe_code)]

mod call;
mod node;
mod painter;
pub mod testing;

#[doc(hidden)]
pub use {k3d_abi::c, node::register};

/// Makes this library a plugin with these node types. `Type as "Name"` gives one another name.
#[macro_export]
macro_rules! export {
    ($($node:ty $(as $name:literal)?),+ $(,)?) => {
        #[allow(unsafe_code)]
        const _: () = {
            #[unsafe(no_mangle)]
            extern "C" fn k3d_abi_version() -> u32 {
                $crate::c::K3D_ABI_VERSION
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn k3d_register(host: &'static $crate::c::K3dHost, call: *const $crate::c::K3dCall) {
                let node_types = || vec![$((<$node as ::k3d_core::node::Node>::node_type(), None$(.or(Some($name)))?)),+];
                // SAFETY: the host keeps to the header.
                unsafe { $crate::register(host, call, node_types) }
            }
        };
    };
}
