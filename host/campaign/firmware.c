#include "host/campaign/firmware.h"

#include <inttypes.h>

#include "sim/input/number.h"

const char *firmware_cpu_name(CpuModel cpu)
{
    static const char *const names[] = {"unknown", "cortex-m0", "cortex-m3", "cortex-m4",
                                        "cortex-m7"};
    return names[cpu];
}

bool firmware_find_code(const Firmware *firmware, const char *option, const char *text,
                        uint32_t *address, Error *err)
{
    uint64_t found;
    if (!image_resolve(firmware->image, text, &found, NULL, err)) {
        return error_prefix(err, "%s", option);
    }
    const Region *region = map_find(firmware->map, found);
    const Symbol *symbol = image_find_symbol(firmware->image, text);
    const bool is_variable = symbol && symbol->size && !symbol->is_function;
    if (!region || region->kind == REGION_MMIO || !region->executable || is_variable) {
        return error_set(err, ERR_INPUT, "name a function, a label or an instruction's address",
                         "%s: '%s' is %s in %s", option, text,
                         is_variable ? "a variable" : "outside executable memory",
                         firmware->image->path);
    }
    *address = (uint32_t)found & ~1U;
    return true;
}

static bool add_mark(Firmware *firmware, const char *option, const char *text, uint8_t mark,
                     Error *err)
{
    uint32_t address = 0;
    if (!firmware_find_code(firmware, option, text, &address, err)) {
        return false;
    }
    ARRAY_PUSH(&firmware->marks, (AddressMark){address, mark});
    return true;
}

static bool is_usual_detector(const char *name)
{
    static const char ubsan[] = "__ubsan_handle_";
    return strcmp(name, "__stack_chk_fail") == 0 || strcmp(name, "flipmeter_fault_detected") == 0 ||
           strncmp(name, ubsan, sizeof ubsan - 1) == 0;
}

static bool lacks_symbol(const Image *image, const char *text)
{
    if (text[0] >= '0' && text[0] <= '9') {
        return false;
    }
    char *name = text_format("%.*s", (int)strcspn(text, "+ "), text);
    const bool lacks = !image_find_symbol(image, name);
    free(name);
    return lacks;
}

static bool add_detectors(Firmware *firmware, const Texts *detect, Error *err)
{
    ARRAY_EACH (text, detect) {
        if (!lacks_symbol(firmware->image, *text) &&
            !add_mark(firmware, "--detect", *text, MARK_DETECT, err)) {
            return false;
        }
    }
    if (detect->count == 0) {
        ARRAY_EACH (symbol, &firmware->image->symbols) {
            if (is_usual_detector(symbol->name)) {
                ARRAY_PUSH(&firmware->marks, (AddressMark){(uint32_t)symbol->address, MARK_DETECT});
            }
        }
    }
    return true;
}

static bool check_in_memory(const MemoryMap *map, Span span, Error *err)
{
    for (uint64_t at = span.address; at - span.address < span.size;) {
        const Region *region = map_find(map, at);
        if (!region || region->kind == REGION_MMIO) {
            return error_set(err, ERR_INPUT,
                             "check the address and the size; MMIO writes count without --output",
                             "its byte at 0x%08" PRIx64 " is not in flash or RAM", at);
        }
        at = region->base + region->size;
    }
    return true;
}

static bool add_output(Firmware *firmware, const char *text, Error *err)
{
    const char *colon = strrchr(text, ':');
    char *name = text_format("%.*s", (int)(colon ? (size_t)(colon - text) : strlen(text)), text);
    Span span = {0};
    const bool found = image_resolve(firmware->image, name, &span.address, &span.size, err) &&
                       (!colon || number_parse(colon + 1, &span.size, err));
    free(name);
    if (found && span.size == 0) {
        return error_set(err, ERR_INPUT, "give the bytes after a colon, such as --output result:16",
                         "it has no size in %s", firmware->image->path);
    }
    ARRAY_PUSH(&firmware->outputs, span);
    return found && check_in_memory(firmware->map, span, err);
}

static bool set_start(Firmware *firmware, const char *text, Error *err)
{
    if (text) {
        return firmware_find_code(firmware, "--start", text, &firmware->start, err);
    }
    const Symbol *main_symbol = image_find_symbol(firmware->image, "main");
    firmware->start =
        (main_symbol ? (uint32_t)main_symbol->address : firmware->image->reset_vector) & ~1U;
    return true;
}

bool firmware_set_up(Firmware *firmware, const CampaignSettings *settings, Error *err)
{
    ARRAY_EACH (text, &settings->idle) {
        if (!add_mark(firmware, "--idle", *text, MARK_IDLE_FUNCTION, err)) {
            return false;
        }
    }
    ARRAY_EACH (text, &settings->outputs) {
        if (!add_output(firmware, *text, err)) {
            return error_prefix(err, "--output %s", *text);
        }
    }
    return set_start(firmware, settings->start, err) &&
           (!settings->end || add_mark(firmware, "--end", settings->end, MARK_END, err)) &&
           add_detectors(firmware, &settings->detect, err);
}

void firmware_free(Firmware *firmware)
{
    ARRAY_FREE(&firmware->marks);
    ARRAY_FREE(&firmware->outputs);
}
