// An example plugin in plain C: a painter that draws lit faces, and a line along each point's normal.
//
//     cc -shared -fPIC -O2 -I ../../abi/include whiskers.c -o libwhiskers.so

#include <string.h>

#include "k3d.h"

static const K3dHost *host;

typedef struct {
    double length;
    float color[4];
} Whiskers;

// A cache entry. Its array keeps its identity from frame to frame, so it is uploaded once.
static void destroy_lines(void *entry) {
    host->release(((K3dArray *)entry)->handle);
    free(entry);
}

// Two positions for each point, or null.
static const K3dArray *lines_of(const K3dCall *call, const K3dMesh *mesh, K3dArray normals, double length) {
    const K3dHandle *handles[] = {mesh->points.handle, normals.handle};
    uint64_t word;
    memcpy(&word, &length, sizeof word);
    K3dKey key = {.family = &host, .handles = handles, .handle_count = 2, .words = &word, .word_count = 1};
    const K3dArray *found = host->find_entry(call, &key);
    if (found) return found;

    size_t count = 2 * mesh->points.count, bytes = count * sizeof(double[3]);
    double(*ends)[3] = malloc(bytes);
    K3dArray *entry = malloc(sizeof *entry);
    if (!ends || !entry) {
        free(ends);
        free(entry);
        host->fail(call, "out of memory");
        return NULL;
    }
    const double *points = mesh->points.data;
    const float *outwards = normals.data;
    for (size_t end = 0; end < count; end++)
        for (size_t axis = 0; axis < 3; axis++) {
            size_t place = end / 2 * 3 + axis;
            ends[end][axis] = points[place] + (double)(end % 2) * length * outwards[place];
        }
    K3dArray elements = {.data = ends, .count = count, .element = K3D_ELEMENT_REAL3};
    *entry = host->wrap_array(call, elements, (K3dOwned){ends, free}, NULL);
    host->retain(entry->handle);
    return host->keep_entry(call, &key, (K3dOwned){entry, destroy_lines}, bytes);
}

// It serves picks too, as the painter has no `select_mesh`.
static void paint_mesh(void *painter, const K3dCall *call, const K3dMesh *mesh, const K3dFrame *frame) {
    (void)frame;
    const Whiskers *self = painter;
    if (mesh->points.count == 0) return;

    K3dDraw faces = host->new_draw(K3D_SHAPE_TRIANGLES, mesh->points);
    faces.indices = host->shared_array(call, mesh->handle, "triangles");
    faces.sources = host->shared_array(call, mesh->handle, "triangle_faces");
    faces.normals = host->shared_array(call, mesh->handle, "point_normals");
    faces.takes_instance_color = true;
    if (!host->record(call, &faces, K3D_ROLE_SHOW, K3D_COMPONENT_FACE, NULL)) return;

    const K3dArray *ends = lines_of(call, mesh, faces.normals, self->length);
    if (!ends) return;
    K3dDraw lines = host->new_draw(K3D_SHAPE_LINES, *ends);
    memcpy(lines.color, self->color, sizeof lines.color);
    lines.overhang = self->length;
    host->record(call, &lines, K3D_ROLE_SHOW, K3D_COMPONENT_POINT, NULL);
}

static void evaluate(const void *data, const K3dCall *call, const K3dValue *inputs) {
    (void)data;
    Whiskers *self = malloc(sizeof *self);
    if (!self) {
        host->fail(call, "out of memory");
        return;
    }
    self->length = inputs[0].real;
    for (int part = 0; part < 4; part++) self->color[part] = (float)inputs[1].items[part].real;
    K3dPainter painter = {.painter = {self, free}, .paint_mesh = paint_mesh};
    host->give(call, &(K3dValue){.tag = K3D_TAG_PAINTER, .painter = host->wrap_painter(call, painter)});
}

uint32_t k3d_abi_version(void) { return K3D_ABI_VERSION; }

void k3d_register(const K3dHost *functions, const K3dCall *call) {
    host = functions;
    K3dProperty properties[] = {
        {.name = "length",
         .doc = "The length of a whisker, in mesh units.",
         .holds = {.plain = K3D_PLAIN_TYPE_REAL},
         .default_value = {.tag = K3D_TAG_REAL, .real = 0.5},
         .min = 0.0,
         .max = 1e6},
        {.name = "color",
         .doc = "The colour of the whiskers.",
         .holds = {.plain = K3D_PLAIN_TYPE_COLOR},
         .default_value = {.tag = K3D_TAG_TEXT, .text = "#d0541c"}},
    };
    host->declare(call, &(K3dNodeType){.name = "WhiskerPainter",
                                       .doc = "Draws faces, and a whisker along each point's normal.",
                                       .properties = properties,
                                       .property_count = 2,
                                       .output = {.plain = K3D_PLAIN_TYPE_PAINTER},
                                       .evaluate = evaluate});
}
