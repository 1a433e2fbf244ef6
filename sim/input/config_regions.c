/* What a config's regions mean, once all its files are merged. */
#include <string.h>

#include "sim/input/config_data.h"
#include "sim/input/layout.h"

static const char *find_fault(const ConfigRegion *region)
{
    if (!region->base.given) {
        return "has no `base_addr`";
    }
    if (region->size.value == 0) {
        return "has no `size`, or a size of 0";
    }
    if (!region->permissions) {
        return "has no `permissions`";
    }
    if (region->base.value + region->size.value > LAYOUT_END) {
        return "ends beyond 0xffffffff";
    }
    if (region->load_offset.value + region->ivt_offset.value >= region->size.value) {
        return "has a `load_offset` or `ivt_offset` beyond its size (they are not addresses)";
    }
    return region->file_size.given && !region->file_size.value ? "has a `file_size` of 0" : NULL;
}

/* Fuzzware maps the core's registers and its exception return addresses as memory. */
static bool is_left_out(const ConfigRegion *region)
{
    const uint64_t base = region->base.value, end = base + region->size.value;
    if (base >= MAP_PRIVATE_BASE &&
        (end <= MAP_PRIVATE_BASE + MAP_PRIVATE_SIZE || !strcmp(region->name, "nvic") ||
         !strcmp(region->name, "irq_ret"))) {
        return true;
    }
    return region->kind != REGION_MMIO && !strpbrk(region->permissions, "rwxRWX");
}

void config_free_region(ConfigRegion *region)
{
    free(region->name);
    free(region->where);
    free(region->permissions);
    free(region->file);
}

bool config_settle_regions(Config *config, Error *err)
{
    ARRAY_EACH (region, &config->regions) {
        const char *fault = find_fault(region);
        if (fault) {
            return error_set(err, ERR_INPUT,
                             "write a region like `ram: {base_addr: 0x20000000, size: 0x10000, "
                             "permissions: rw-}`",
                             "%s: region '%s' %s", region->where, region->name, fault);
        }
        if (strncasecmp(region->name, "mmio", strlen("mmio")) == 0) {
            region->kind = REGION_MMIO;
        } else {
            region->kind = strpbrk(region->permissions, "wW") ? REGION_RAM : REGION_FLASH;
            region->executable = strpbrk(region->permissions, "xX") != NULL;
        }
    }
    size_t kept = 0;
    ARRAY_EACH (region, &config->regions) {
        if (is_left_out(region)) {
            config_free_region(region);
        } else {
            config->regions.items[kept++] = *region;
        }
    }
    config->regions.count = kept;
    return true;
}
