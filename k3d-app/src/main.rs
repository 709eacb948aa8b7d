//! The `k3d` program.

/// Each edit replaces arrays of many megabytes. This allocator reuses their pages, where the system's
/// would hand them back and fault them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    k3d_app::cli::main()
}
