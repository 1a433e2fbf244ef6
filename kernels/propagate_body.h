/* kernels/propagate_body.h: defines a PropagateTile named PROPAGATE_TILE. The benchmark compiles
 * it with other flags. */
#include "kernels/propagate.h"

PropagateTile PROPAGATE_TILE;

void PROPAGATE_TILE(const Propagation *propagation, const Tile *factors, Tile *slots, Tile *results)
{
    for (uint32_t v = 0; v < propagation->vertex_count; v++) {
        const Vertex *vertex = &propagation->vertices[v];
        float *restrict best = slots[vertex->slot].lanes;
        const float base = vertex->base;
        for (int lane = 0; lane < TILE_LANES; lane++) {
            best[lane] = base;
        }
        for (uint32_t a = vertex[0].first_arc; a < vertex[1].first_arc; a++) {
            const Arc arc = propagation->arcs[a];
            const float *restrict value = slots[arc.slot].lanes;
            const float *restrict factor = factors[arc.row].lanes;
#pragma GCC unroll 16
            for (int lane = 0; lane < TILE_LANES; lane++) {
                const float through = value[lane] + factor[lane] + arc.weight;
                best[lane] = through > best[lane] ? through : best[lane];
            }
        }
    }
    for (uint32_t i = 0; i < propagation->wanted_count; i++) {
        results[i] = slots[propagation->wanted[i]];
    }
}
