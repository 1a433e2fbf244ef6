/* Max-product propagation in OpenCL C 1.2; propagate.h describes the layout.
 * A work-group takes one tile of lanes through all levels, so that there is one launch and groups
 * never wait for each other. Its work-items share the nodes of a level. */

#define VECTORS 4 /* float16s in a tile */

typedef struct {
    uint slot, first_arc;
    float base;
} Vertex;

typedef struct {
    uint slot, row;
    float weight;
} Arc;

/* There is no NaN here, and unlike fmax this is one instruction on a processor. */
#define RAISE(best, i)                                                                             \
    {                                                                                              \
        const float16 through = value[i] + factor[i] + weight;                                     \
        best = through > best ? through : best;                                                    \
    }

void evaluate(global const Vertex *vertex, global const Arc *arcs, global const float16 *factors,
              global float16 *slots)
{
    float16 a = vertex->base, b = a, c = a, d = a;
    const uint end = vertex[1].first_arc;
    for (uint i = vertex[0].first_arc; i < end; i++) {
        global const float16 *value = slots + (size_t)arcs[i].slot * VECTORS;
        global const float16 *factor = factors + (size_t)arcs[i].row * VECTORS;
        const float16 weight = arcs[i].weight;
        RAISE(a, 0)
        RAISE(b, 1)
        RAISE(c, 2)
        RAISE(d, 3)
    }
    global float16 *own = slots + (size_t)vertex->slot * VECTORS;
    own[0] = a;
    own[1] = b;
    own[2] = c;
    own[3] = d;
}

kernel void propagate(global const uint *level_starts, global const Vertex *vertices,
                      global const Arc *arcs, global const uint *wanted,
                      global const float16 *all_factors, global float16 *all_slots,
                      global float16 *all_results, uint level_count, uint wanted_count,
                      uint slot_count, uint row_count, uint tile_count)
{
    const uint item = get_local_id(0), items = get_local_size(0);
    global float16 *slots = all_slots + get_group_id(0) * slot_count * VECTORS;
    for (size_t tile = get_group_id(0); tile < tile_count; tile += get_num_groups(0)) {
        global const float16 *factors = all_factors + tile * row_count * VECTORS;
        for (uint level = 0; level < level_count; level++) {
            const uint end = level_starts[level + 1];
            for (uint v = level_starts[level] + item; v < end; v += items) {
                evaluate(vertices + v, arcs, factors, slots);
            }
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
        global float16 *results = all_results + tile * wanted_count * VECTORS;
        for (size_t i = item; i < (size_t)wanted_count * VECTORS; i += items) {
            results[i] = slots[(size_t)wanted[i / VECTORS] * VECTORS + i % VECTORS];
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
