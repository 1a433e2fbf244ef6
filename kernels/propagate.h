/* kernels/propagate.h: max-product over an acyclic graph, in many lanes at once. Probabilities are
 * base-2 logarithms, so that products are sums and no chain underflows. Thread safe.
 * propagate.cl does the same on the same layout, and gives the same bits. */
#pragma once
#include <stdint.h>

enum { TILE_LANES = 64 };

/* Lanes are taken a tile at a time, so that all live values stay in a cache. */
typedef struct {
    _Alignas(64) float lanes[TILE_LANES];
} Tile;

/* A node's value is the largest of its base and, over its arcs, value + factor + weight. */
typedef struct {
    uint32_t slot; /* where its value is kept, until the last level that reads it */
    uint32_t first_arc;
    float base;
} Vertex;

typedef struct {
    uint32_t slot;
    uint32_t row; /* of the factors, which differ from lane to lane */
    float weight;
} Arc;

typedef struct {
    /* A level reads only the levels before it. These two have one more entry, to mark the end. */
    uint32_t *level_starts;
    Vertex *vertices;
    Arc *arcs;
    uint32_t *wanted; /* the slots that hold the results */
    uint32_t level_count, vertex_count, arc_count, wanted_count, slot_count, row_count;
} Propagation;

/* factors has row_count tiles, slots slot_count, and results wanted_count. */
typedef void PropagateTile(const Propagation *propagation, const Tile *factors, Tile *slots,
                           Tile *results);

PropagateTile propagate_tile;
