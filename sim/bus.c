#include "sim/bus.h"

#include "sim/thumb/scs.h"

static bool is_mmio(const Machine *m, uint32_t address, uint32_t size)
{
    const Region *region = map_find(m->firmware->map, address);
    if (!region || region->kind != REGION_MMIO) {
        return false;
    }
    const uint64_t last = (uint64_t)address + size - 1;
    if (last >= region->base + region->size) {
        region = map_find(m->firmware->map, last);
    }
    return region && region->kind == REGION_MMIO;
}

bool bus_read_outside(Machine *m, uint32_t address, uint32_t size, uint32_t *value)
{
    idle_forget(&m->idle);
    *value = m->outside->read(m, address, size) & size_mask(size);
    return !m->state.stop;
}

/* The private peripheral bus refuses unaligned accesses. */
static bool reaches_system(uint32_t address, uint32_t size)
{
    return bus_is_system(address) && (address & (size - 1)) == 0;
}

bool bus_read(Machine *m, uint32_t address, uint32_t size, uint32_t *value)
{
    if (memory_allows(&m->memory, address, size, PAGE_READ)) {
        const uint32_t offset = memory_offset(&m->memory, address);
        *value = memory_load(&m->memory, offset, size);
        machine_observe(m, ACCESS_LOAD, offset, size);
        return true;
    }
    if (reaches_system(address, size) && scs_permits(m, address, false)) {
        return scs_owns(address) ? scs_read(m, address, size, value)
                                 : bus_read_outside(m, address, size, value);
    }
    return is_mmio(m, address, size) ? bus_read_outside(m, address, size, value)
                                     : machine_fault(m, STOP_BAD_READ, address);
}

bool bus_write(Machine *m, uint32_t address, uint32_t size, uint32_t value)
{
    value &= size_mask(size);
    if (memory_allows(&m->memory, address, size, PAGE_WRITE)) {
        const uint32_t offset = memory_offset(&m->memory, address);
        memory_store(&m->memory, offset, size, value);
        machine_observe(m, ACCESS_STORE, offset, size);
        return true;
    }
    if (reaches_system(address, size) ? !scs_permits(m, address, true)
                                      : !is_mmio(m, address, size)) {
        return machine_fault(m, STOP_BAD_WRITE, address);
    }
    if (scs_owns(address)) {
        scs_write(m, address, size, value);
    } else {
        idle_forget(&m->idle);
        m->outside->write(m, address, size, value);
    }
    return !m->state.stop;
}
