//! The header is what the source says.

use std::path::Path;

use cbindgen::{Builder, Config, DocumentationStyle, Language, RenameRule, Style};

const HEADING: &str =
    "/* The interface between k3d and a plugin. It is generated: `make generated` writes it. */";
const ENTRY_POINTS: &str = "\
// A plugin exports these two. The first returns K3D_ABI_VERSION, and the second calls `declare`.
#ifdef __cplusplus
extern \"C\" {
#endif
uint32_t k3d_abi_version(void);
void k3d_register(const K3dHost *host, const K3dCall *call);
#ifdef __cplusplus
}
#endif";

#[test]
fn the_header_is_generated_from_the_source() -> Result<(), Box<dyn std::error::Error>> {
    let mut config = Config::default();
    (config.language, config.style, config.cpp_compat) = (Language::C, Style::Both, true);
    (config.header, config.trailer) = (Some(HEADING.into()), Some(ENTRY_POINTS.into()));
    (config.pragma_once, config.usize_is_size_t) = (true, true);
    (config.documentation_style, config.line_length) = (DocumentationStyle::C99, 110);
    config.enumeration.rename_variants = RenameRule::QualifiedScreamingSnakeCase;
    config.export.include = vec!["K3dHost".into(), "K3dPlacement".into()];

    let (folder, mut header) = (Path::new(env!("CARGO_MANIFEST_DIR")), Vec::new());
    Builder::new().with_config(config).with_src(folder.join("src/c/mod.rs")).generate()?.write(&mut header);
    let path = folder.join("include/k3d.h");
    if std::env::var_os("K3D_WRITE_GENERATED").is_some() {
        std::fs::write(&path, &header)?;
    }
    assert!(std::fs::read(&path)? == header, "{} is out of date; run `make generated`", path.display());
    Ok(())
}
