//! The mesh sources and modifiers of k3d.
//!
//! A node holds only its own idea. Deformers share [`deform`](k3d_core::mesh::deform), and what changes faces
//! shares [`Rebuild`](k3d_core::mesh::Rebuild), which carries the attributes.

mod animation;
mod attributes;
mod copies;
mod curves;
mod deformers;
mod direction;
mod outlines;
mod selection;
mod solids;
mod sources;
mod topology;

use k3d_core::Registry;

pub use animation::*;
pub use attributes::*;
pub use copies::*;
pub use curves::*;
pub use deformers::*;
pub use direction::Direction;
pub use selection::*;
pub use solids::*;
pub use sources::*;
pub use topology::*;

/// Adds every source and modifier.
pub fn register(registry: &mut Registry) {
    macro_rules! add {
        ($($node:ident)+) => { $(registry.add::<$node>();)+ };
    }

    add! {
        PolyCone PolyCube PolyCushion PolyCylinder PolyDisk PolyGrid PolyIcosahedron PolySphere PolyTorus
        Gear Particles Text LinearKnot LinearLissajousCurve Polyline
        QuadricCone QuadricCylinder QuadricDisk QuadricHyperboloid QuadricParaboloid QuadricSphere QuadricTorus
        NurbsCircle NurbsCurve NurbsGrid NurbsPolygon
        NurbsCone NurbsCylinder NurbsDisk NurbsHyperboloid NurbsParaboloid NurbsSphere NurbsTorus

        BendPoints BulgePoints CenterPoints CylindricalWavePoints LinearWavePoints MorphPoints NoisePoints
        RotatePoints ScalePoints ShearPoints SmoothPoints SphereizePoints TaperPoints TransformPoints
        TranslatePoints TweakPoints TwistPoints

        BevelEdges BevelPoints Bisect BridgeEdges BridgeFaces CapHoles CatmullClark CollapseEdges CollapseFaces
        CollapsePoints ConnectVertices DeleteComponents DissolveFaces ExtrudeFaces FlipOrientation InsetFaces
        LoopCut MakeHole MergeCollinearEdges MergeCoplanarFaces OrientFaces RemoveDegenerate Solidify
        SubdivideEdges SubdivideFaces TriangulateFaces WeldPoints

        Boolean ConvexHull Decimate
        CopyAlongCurve Polygonize Revolve Sweep
        CalculateCurvature CalculateNormals CreaseEdges CreasePoints ProjectUv

        CopyMesh MergeMesh Mirror Scatter MeshArray1D MeshArray2D MeshArray3D
        AlternateArray1D AlternateArray2D AlternateArray3D RotateArray1D RotateArray2D RotateArray3D
        TranslateArray1D TranslateArray2D TranslateArray3D

        GrowSelection InvertSelection SelectBoundaryEdges SelectByAttribute SelectByNormal
        SelectConnectedComponents SelectCube SelectDegenerateFaces SelectEdgeLoops SelectEdgeRings SelectNSided
        SoftSelection

        Keyframes Time
    }
}
