//! Sorting node types for menus and manuals.

use std::fmt;

use super::{NodeType, Type};

/// What a node type is for. It follows from what it takes and gives, so a plugin's has one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    /// It makes a mesh.
    Sources,
    /// It changes meshes.
    Modifiers,
    /// It changes what is selected.
    Selection,
    /// It gives places for copies.
    Layouts,
    /// It is an instance or a camera.
    Scene,
    /// It draws meshes.
    Painters,
    /// It gives anything else.
    Values,
}

impl Category {
    /// That of `node`.
    pub fn of(node: &NodeType) -> Self {
        let first = node.properties.first().map(|property| property.r#type);
        match node.output_type() {
            Type::Mesh if node.name.contains("Select") => Self::Selection,
            Type::Mesh if matches!(first, Some(Type::Mesh | Type::List(Type::Mesh))) => Self::Modifiers,
            Type::Mesh => Self::Sources,
            Type::List(Type::Matrix | Type::List(Type::Matrix)) => Self::Layouts,
            Type::Instance | Type::Camera => Self::Scene,
            Type::Painter => Self::Painters,
            _ => Self::Values,
        }
    }
}

impl fmt::Display for Category {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}
