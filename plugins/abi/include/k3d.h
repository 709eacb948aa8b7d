/* The interface between k3d and a plugin. It is generated: `make generated` writes it. */

#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// What `k3d_abi_version` must return.
#define K3D_ABI_VERSION 1

// For `setting`: the node is to run again when the time changes.
#define K3D_READS_TIME 1

// The same for the size of the picture.
#define K3D_READS_PICTURE_SIZE 2

// The bits of a hint.
#define K3D_HINT_SELECTION 1

#define K3D_HINT_ATTRIBUTES 2

#define K3D_HINT_GEOMETRY 4

#define K3D_HINT_TOPOLOGY 8

#define K3D_HINT_DELETED 16

// What an array holds. A float has 32 bits and a real has 64.
enum K3dElement
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // There is no array.
  K3D_ELEMENT_NONE,
  K3D_ELEMENT_BYTE,
  K3D_ELEMENT_BOOLEAN,
  // `uint32_t`. Its highest value stands for no element.
  K3D_ELEMENT_INDEX,
  // `int64_t`.
  K3D_ELEMENT_INTEGER,
  K3D_ELEMENT_FLOAT,
  K3D_ELEMENT_FLOAT2,
  K3D_ELEMENT_FLOAT3,
  // Aligned to 16 bytes.
  K3D_ELEMENT_FLOAT4,
  K3D_ELEMENT_REAL,
  K3D_ELEMENT_REAL2,
  K3D_ELEMENT_REAL3,
  K3D_ELEMENT_REAL4,
  // Four floats from 0 to 1: sRGB and straight alpha. An alpha of -1 stands for no colour.
  K3D_ELEMENT_COLOR,
  // The same as four bytes.
  K3D_ELEMENT_PIXEL,
  // Twelve reals: the x, y and z axes, and then the origin.
  K3D_ELEMENT_MATRIX,
  // `K3dPlacement`.
  K3D_ELEMENT_PLACEMENT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dElement K3dElement;
#else
typedef uint32_t K3dElement;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum K3dPlainType
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_PLAIN_TYPE_BOOLEAN,
  K3D_PLAIN_TYPE_INTEGER,
  K3D_PLAIN_TYPE_REAL,
  K3D_PLAIN_TYPE_TEXT,
  K3D_PLAIN_TYPE_PATH,
  // Text that is one of some names.
  K3D_PLAIN_TYPE_CHOICE,
  K3D_PLAIN_TYPE_VECTOR,
  K3D_PLAIN_TYPE_COLOR,
  K3D_PLAIN_TYPE_MATRIX,
  K3D_PLAIN_TYPE_SELECTION,
  K3D_PLAIN_TYPE_MESH,
  K3D_PLAIN_TYPE_PAINTER,
  K3D_PLAIN_TYPE_IMAGE,
  K3D_PLAIN_TYPE_TABLE,
  K3D_PLAIN_TYPE_ANY,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dPlainType K3dPlainType;
#else
typedef uint32_t K3dPlainType;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which field of a `K3dValue` counts.
enum K3dTag
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_TAG_NIL,
  K3D_TAG_BOOLEAN,
  K3D_TAG_INTEGER,
  K3D_TAG_REAL,
  K3D_TAG_TEXT,
  // `items` and `count`. A vector is 3 reals, a colour 4, and a matrix 16, row by row.
  K3D_TAG_LIST,
  // The same, with a `key` in each item.
  K3D_TAG_TABLE,
  K3D_TAG_MESH,
  K3D_TAG_MATRICES,
  K3D_TAG_PAINTER,
  K3D_TAG_IMAGE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dTag K3dTag;
#else
typedef uint32_t K3dTag;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum K3dDomain
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_DOMAIN_DETAIL,
  K3D_DOMAIN_PRIMITIVE,
  K3D_DOMAIN_POINT,
  K3D_DOMAIN_CORNER,
  K3D_DOMAIN_PATCH_PARAMETER,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dDomain K3dDomain;
#else
typedef uint32_t K3dDomain;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum K3dKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_KIND_FACE,
  K3D_KIND_CURVE,
  K3D_KIND_PARTICLE,
  K3D_KIND_PATCH,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dKind K3dKind;
#else
typedef uint32_t K3dKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How an attribute's values are stored. Unless they are plain, each is a row of words.
enum K3dPacking
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // One element each: a boolean, an integer, one to four reals, or a colour.
  K3D_PACKING_PLAIN,
  // Bytes of UTF-8.
  K3D_PACKING_TEXT,
  // Integers.
  K3D_PACKING_INDICES,
  // Bytes: the width and height as `uint32_t`, and then the pixels.
  K3D_PACKING_IMAGE,
  // Bytes: 1 if alpha is to be ignored and otherwise 0, and then an image file.
  K3D_PACKING_TEXTURE,
  // Reals, in which a list is its length and then its items. 0 is a polyline and 1 is cubic spans. 2 is
  // followed by a spline: its knots (the order, a list of values, and the two ends of the range) and a
  // list of weights.
  K3D_PACKING_CURVE_FORM,
  // Reals. 0 is bilinear and 1 bicubic. 2 is a Bezier triangle, with a list of weights. 3 is NURBS, with two
  // sets of knots, a list of weights, and a list of loops, each a list of curves, each a list of (u, v) and
  // a spline. 4 is a quadric, with its sweep, its matrix, the number of its shape, and that shape's fields.
  K3D_PACKING_PATCH_FORM,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dPacking K3dPacking;
#else
typedef uint32_t K3dPacking;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum K3dUnit
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_UNIT_NONE,
  K3D_UNIT_ANGLE,
  K3D_UNIT_PIXELS,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dUnit K3dUnit;
#else
typedef uint32_t K3dUnit;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum K3dNote
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_NOTE_WARNING,
  K3D_NOTE_LOG,
  // The path of a file that the node read. It runs again when that changes.
  K3D_NOTE_FILE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dNote K3dNote;
#else
typedef uint32_t K3dNote;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum K3dOccasion
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_OCCASION_STILL,
  K3D_OCCASION_MOVING,
  K3D_OCCASION_FILM,
  K3D_OCCASION_PLOT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dOccasion K3dOccasion;
#else
typedef uint32_t K3dOccasion;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum K3dComponent
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_COMPONENT_NODE,
  K3D_COMPONENT_POINT,
  K3D_COMPONENT_EDGE,
  K3D_COMPONENT_FACE,
  K3D_COMPONENT_CURVE,
  K3D_COMPONENT_PATCH,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dComponent K3dComponent;
#else
typedef uint32_t K3dComponent;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum K3dShape
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_SHAPE_POINTS,
  K3D_SHAPE_LINES,
  K3D_SHAPE_TRIANGLES,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dShape K3dShape;
#else
typedef uint32_t K3dShape;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a point or line is, once it has widths.
enum K3dBody
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_BODY_FACING,
  K3D_BODY_FLAT,
  K3D_BODY_SOLID,
  K3D_BODY_SPRITE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dBody K3dBody;
#else
typedef uint32_t K3dBody;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What happens to triangles seen from behind.
enum K3dBacks
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_BACKS_SHOWN,
  K3D_BACKS_HIDDEN,
  // A promise that none can be seen from outside.
  K3D_BACKS_ENCLOSED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dBacks K3dBacks;
#else
typedef uint32_t K3dBacks;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// When a draw is made, and how it meets what is there.
enum K3dPhase
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_PHASE_OPAQUE,
  K3D_PHASE_ORDERED,
  K3D_PHASE_TRANSPARENT,
  K3D_PHASE_ADDITIVE,
  K3D_PHASE_LABELS,
  K3D_PHASE_OVERLAY,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dPhase K3dPhase;
#else
typedef uint32_t K3dPhase;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum K3dInputKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  K3D_INPUT_KIND_FLOAT,
  K3D_INPUT_KIND_VEC2,
  K3D_INPUT_KIND_VEC3,
  K3D_INPUT_KIND_VEC4,
  K3D_INPUT_KIND_IMAGE,
  // A `vec4` that an instance can replace under `instance_name`.
  K3D_INPUT_KIND_PER_INSTANCE,
  // One to four floats for each vertex.
  K3D_INPUT_KIND_ARRAY,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dInputKind K3dInputKind;
#else
typedef uint32_t K3dInputKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum K3dRole
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // For a picture, with what the user has selected highlighted, or for a pick.
  K3D_ROLE_SHOW,
  // As standing for the whole instance.
  K3D_ROLE_DRAW,
  // Only the highlight.
  K3D_ROLE_HIGHLIGHT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum K3dRole K3dRole;
#else
typedef uint32_t K3dRole;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// One call of the host into a plugin. All that comes with it lasts until the call returns.
typedef struct K3dCall K3dCall;

// An array, mesh, painter or identity that the host holds. It lasts through the call that gave it, and
// longer if it is retained.
typedef struct K3dHandle K3dHandle;

// Elements that never change. The host copies an array that has no handle, and no other.
typedef struct K3dArray {
  const void *data;
  size_t count;
  K3dElement element;
  // The same for as long as the elements are, and never used again. The host sets it.
  uint64_t identity;
  const struct K3dHandle *handle;
} K3dArray;

// Something of the plugin's that the host keeps. `destroy` may be null, and may run on any thread.
typedef struct K3dOwned {
  void *pointer;
  void (*destroy)(void *pointer);
} K3dOwned;

// What a plugin's cache entry is filed under. The entry goes when any of the handles' data does.
typedef struct K3dKey {
  // The address of something of the plugin's, which keeps unrelated entries apart.
  const void *family;
  // Arrays, meshes and identities. Null stands for an array that is empty or missing.
  const struct K3dHandle *const *handles;
  size_t handle_count;
  // Parameters.
  const uint64_t *words;
  size_t word_count;
} K3dKey;

// Pixels, row by row from the top.
typedef struct K3dImage {
  uint32_t width;
  uint32_t height;
  struct K3dArray pixels;
} K3dImage;

typedef struct K3dType {
  K3dPlainType plain;
  // 1 for a list of those, 2 for a list of lists.
  uint32_t depth;
  const char *const *choices;
  size_t choice_count;
} K3dType;

// Where each of `count` rows is: at `starts[i]` up to `starts[i + 1]`, or with no starts, at `i * size`.
typedef struct K3dOffsets {
  size_t count;
  size_t size;
  struct K3dArray starts;
} K3dOffsets;

// Rows of values, end to end.
typedef struct K3dRows {
  struct K3dOffsets offsets;
  struct K3dArray values;
} K3dRows;

typedef struct K3dAttribute {
  const char *name;
  K3dDomain domain;
  // For primitives and corners.
  K3dKind kind;
  K3dPacking packing;
  struct K3dArray values;
  // Unless the values are plain, where each one is.
  struct K3dOffsets offsets;
  // If there is one, element `i` has value `rows[i]`, or none.
  struct K3dArray rows;
} K3dAttribute;

// Its selection is the attribute "selection": weights on points or faces, or for edges on face corners.
typedef struct K3dMesh {
  // Three reals each.
  struct K3dArray points;
  // The indices of each primitive's points, by `K3dKind`.
  struct K3dRows primitives[4];
  const struct K3dAttribute *attributes;
  size_t attribute_count;
  // The host sets it, and never reads it.
  const struct K3dHandle *handle;
} K3dMesh;

// What a property holds or a node gives.
typedef struct K3dValue {
  K3dTag tag;
  bool boolean;
  int64_t integer;
  double real;
  const char *text;
  const char *key;
  const struct K3dValue *items;
  size_t count;
  const struct K3dMesh *mesh;
  const struct K3dArray *matrices;
  const struct K3dHandle *painter;
  const struct K3dImage *image;
} K3dValue;

typedef struct K3dProperty {
  const char *name;
  const char *doc;
  struct K3dType holds;
  // If this is nil, the property may be nil too.
  struct K3dValue default_value;
  // Both 0 for no limits. Either may be infinite.
  double min;
  double max;
  K3dUnit unit;
} K3dProperty;

typedef struct K3dNodeType {
  const char *name;
  const char *doc;
  const struct K3dProperty *properties;
  size_t property_count;
  struct K3dType output;
  // It is passed to `evaluate`, and must last for ever.
  const void *data;
  // Calls `give` or `fail`. There is one input for each property, of its type and within its limits.
  void (*evaluate)(const void *data, const struct K3dCall *call, const struct K3dValue *inputs);
} K3dNodeType;

// What a node is run in.
typedef struct K3dSetting {
  // In seconds.
  double time;
  uint32_t picture_size[2];
  // The result is no longer wanted.
  bool is_cancelled;
} K3dSetting;

typedef struct K3dCamera {
  double eye[3];
  double target[3];
  double up[3];
  // From the bottom of the picture to its top, in radians.
  double fov;
  bool orthographic;
} K3dCamera;

// An instance that the user has selected, with the indices of its selected components.
typedef struct K3dPicked {
  uint64_t node;
  struct K3dArray components;
} K3dPicked;

// Some of the placements: `count` pairs of a first one and one past the last, in rising order.
typedef struct K3dPart {
  const size_t (*ranges)[2];
  size_t count;
} K3dPart;

// What a mesh is painted in.
typedef struct K3dFrame {
  struct K3dCamera camera;
  uint32_t size[2];
  // The pixels that matter: the top left one, and one past the bottom right.
  int32_t region[2][2];
  float background[4];
  double time;
  // How long the last frame took, in seconds.
  double last_duration;
  bool culling;
  K3dOccasion occasion;
  // An identity that all frames of one view share, and how many pictures that has begun.
  const struct K3dHandle *view;
  uint64_t number;
  // What the user is selecting, and has selected among these placements.
  K3dComponent mode;
  const struct K3dPicked *picked;
  size_t picked_count;
  // Every instance of this mesh and painter, in view or not.
  struct K3dArray placements;
  // Those that are being drawn, or null for all.
  const struct K3dPart *part;
  // The node of the painter that the instances name, or 0.
  uint64_t painter_node;
} K3dFrame;

// What a pick asks for.
typedef struct K3dPick {
  K3dComponent mode;
  bool through;
} K3dPick;

// Its functions get `painter.pointer` first. They may run on several threads at once.
typedef struct K3dPainter {
  struct K3dOwned painter;
  void (*paint_mesh)(void *painter,
                     const struct K3dCall *call,
                     const struct K3dMesh *mesh,
                     const struct K3dFrame *frame);
  // If it is null, what `paint_mesh` shows is picked.
  void (*select_mesh)(void *painter,
                      const struct K3dCall *call,
                      const struct K3dMesh *mesh,
                      const struct K3dFrame *frame,
                      const struct K3dPick *pick);
  // Says that `mesh` is being replaced or withdrawn. It may be null.
  void (*mesh_changed)(void *painter, const struct K3dCall *call, const struct K3dMesh *mesh, uint32_t hint);
} K3dPainter;

// Something that a draw's GLSL reads.
typedef struct K3dInput {
  const char *name;
  K3dInputKind kind;
  float value[4];
  struct K3dImage image;
  const char *instance_name;
  struct K3dArray array;
} K3dInput;

// Points, lines or triangles in a mesh's coordinates. Begin with `new_draw`.
typedef struct K3dDraw {
  K3dShape shape;
  // Three reals for each vertex.
  struct K3dArray positions;
  // The vertices of each primitive. With none, they are taken in order.
  struct K3dArray indices;
  // The component that each primitive stands for. With neither this nor the next, it is that of its number.
  struct K3dArray sources;
  // A row of primitives for each component.
  struct K3dOffsets source_rows;
  // Three floats for each vertex. A draw that has them is lit.
  struct K3dArray normals;
  // A colour for each vertex.
  struct K3dArray colors;
  float color[4];
  bool takes_instance_color;
  // The width of points and lines, in pixels.
  double size;
  // A float for each vertex, in mesh units, in place of `size`.
  struct K3dArray widths;
  K3dBody body;
  bool round;
  K3dBacks backs;
  K3dPhase phase;
  bool has_depth;
  // Its primitives go from the farthest to the nearest.
  bool is_sorted;
  // How far it reaches outside the mesh's bounds. Make it infinite if a shader moves vertices.
  double overhang;
  // It is culled where a pixel is larger than this, in mesh units.
  double coarsest_pixel;
  // GLSL, or null. `Shader` in k3d-core says what each of these five does.
  const char *displace;
  const char *tint;
  const char *vertex;
  const char *shade;
  const char *fragment;
  const struct K3dInput *inputs;
  size_t input_count;
} K3dDraw;

// What a plugin can ask of the host. It lasts for ever.
//
// A function that fails returns false, null or no array, and the call then fails with its message. Until
// the call returns, those down to `fail` serve any thread, and the rest only the call's own.
typedef struct K3dHost {
  void (*retain)(const struct K3dHandle *handle);
  void (*release)(const struct K3dHandle *handle);
  const struct K3dHandle *(*new_identity)(const struct K3dCall *call);
  // Gives `elements` a handle, so that they are not copied. `owner` is destroyed when they are no longer
  // needed. Arrays with one `identity` count as one, and are uploaded once; null stands for a new one.
  struct K3dArray (*wrap_array)(const struct K3dCall *call,
                                struct K3dArray elements,
                                struct K3dOwned owner,
                                const struct K3dHandle *identity);
  // An entry that all painters and nodes share. Indices: "triangles" (three points each, face by face),
  // "triangle_faces", "edges" (two points each), "corner_edges". Three floats: "face_normals",
  // "point_normals".
  struct K3dArray (*shared_array)(const struct K3dCall *call, const struct K3dHandle *mesh, const char *name);
  // The plugin's own entry, or null if there is none.
  void *(*find_entry)(const struct K3dCall *call, const struct K3dKey *key);
  // Files an entry, which must not retain what is in its key. Use the one that comes back.
  void *(*keep_entry)(const struct K3dCall *call,
                      const struct K3dKey *key,
                      struct K3dOwned entry,
                      size_t bytes);
  // The pixels of the image file in `bytes`.
  struct K3dImage (*decode_image)(const struct K3dCall *call, struct K3dArray bytes);
  // Makes the call fail. The first message is the one shown.
  void (*fail)(const struct K3dCall *call, const char *message);
  // In `k3d_register`: adds a node type. Its texts and defaults are copied.
  bool (*declare)(const struct K3dCall *call, const struct K3dNodeType *node_type);
  // In `evaluate`. `reads` has a `K3D_READS_` bit for each part that the result depends on.
  struct K3dSetting (*setting)(const struct K3dCall *call, uint32_t reads);
  void (*note)(const struct K3dCall *call, K3dNote note, const char *text);
  const struct K3dHandle *(*wrap_painter)(const struct K3dCall *call, struct K3dPainter painter);
  // Sets the node's output. A mesh is validated.
  bool (*give)(const struct K3dCall *call, const struct K3dValue *output);
  // In `paint_mesh` and `select_mesh`: a white, opaque, unlit draw, one pixel wide.
  struct K3dDraw (*new_draw)(K3dShape shape, struct K3dArray positions);
  // Repeats a draw at each placement of `part`, or with null at all that are being drawn.
  bool (*record)(const struct K3dCall *call,
                 const struct K3dDraw *draw,
                 K3dRole role,
                 K3dComponent kind,
                 const struct K3dPart *part);
  // Has another painter paint or select the same mesh.
  bool (*delegate)(const struct K3dCall *call, const struct K3dHandle *child, const struct K3dPart *part);
  // Lays an image, such as a legend, over the picture.
  bool (*panel)(const struct K3dCall *call, const struct K3dImage *image);
  // In `mesh_changed`: passes it on to another painter.
  void (*tell_child)(const struct K3dCall *call, const struct K3dHandle *child, uint32_t hint);
} K3dHost;

// One copy of one instance.
typedef struct K3dPlacement {
  // The x, y and z axes, and then the origin.
  double matrix[12];
  float color[4];
  uint64_t node;
  uint32_t copy;
  bool mirrored;
} K3dPlacement;

// A plugin exports these two. The first returns K3D_ABI_VERSION, and the second calls `declare`.
#ifdef __cplusplus
extern "C" {
#endif
uint32_t k3d_abi_version(void);
void k3d_register(const K3dHost *host, const K3dCall *call);
#ifdef __cplusplus
}
#endif
