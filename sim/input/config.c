#include "sim/input/config.h"

#include <stddef.h>
#include <string.h>

#include "sim/input/config_data.h"
#include "sim/input/document.h"
#include "sim/input/layout.h"
#include "sim/input/number.h"

enum { FILE_LIMIT = 32, KEY_LIMIT = 256 };

/* One of the files that make up a config. */
typedef struct {
    Config *config;
    const char *path;
    yaml_document_t document;
    ConfigRegion *region; /* the one being read */
    char ignored[512];    /* the keys that we do not act on */
    Error *err;
} Source;

typedef bool EntryReader(Source *source, const yaml_node_t *key, const yaml_node_t *value);

static const char LAYOUT_HINT[] = "see docs/inputs.md for the layout of a config";

static const struct {
    const char *key;
    size_t offset;
} REGION_NUMBERS[] = {
    {"base_addr", offsetof(ConfigRegion, base)},
    {"size", offsetof(ConfigRegion, size)},
    {"file_offset", offsetof(ConfigRegion, file_offset)},
    {"file_size", offsetof(ConfigRegion, file_size)},
    {"load_offset", offsetof(ConfigRegion, load_offset)},
    {"ivt_offset", offsetof(ConfigRegion, ivt_offset)},
};

static bool read_source(Config *config, const char *path, Error *err);

/* Empty for a list or a mapping. */
static const char *text_of(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static bool is_key(const yaml_node_t *key, const char *name)
{
    return strcmp(text_of(key), name) == 0;
}

static bool is_null(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE &&
           (is_key(node, "") || is_key(node, "~") || is_key(node, "null"));
}

static bool locate(const Source *source, const yaml_node_t *node)
{
    return error_prefix(source->err, "%s:%zu", source->path, node->start_mark.line + 1);
}

static bool expected(const Source *source, const yaml_node_t *node, const char *what)
{
    error_set(source->err, ERR_INPUT, LAYOUT_HINT, "expected %s", what);
    return locate(source, node);
}

static void replace(char **slot, char *text)
{
    free(*slot);
    *slot = text;
}

static bool ignore(Source *source, const yaml_node_t *key)
{
    const size_t used = strlen(source->ignored);
    snprintf(source->ignored + used, sizeof source->ignored - used, "%s%s (line %zu)",
             used ? ", " : "", text_of(key), key->start_mark.line + 1);
    return true;
}

static bool read_mapping(Source *source, const yaml_node_t *node, EntryReader *read_entry)
{
    if (node->type != YAML_MAPPING_NODE) {
        return is_null(node) || expected(source, node, "`key: value` lines");
    }
    const yaml_node_pair_t *first = node->data.mapping.pairs.start;
    for (const yaml_node_pair_t *pair = first; pair < node->data.mapping.pairs.top; pair++) {
        if (!read_entry(source, yaml_document_get_node(&source->document, pair->key),
                        yaml_document_get_node(&source->document, pair->value))) {
            return false;
        }
    }
    return true;
}

/* Like read_mapping, where a repeated key would silently undo the first. */
static bool read_distinct(Source *source, const yaml_node_t *node, EntryReader *read_entry)
{
    if (node->type == YAML_MAPPING_NODE) {
        const yaml_node_pair_t *first = node->data.mapping.pairs.start;
        if (node->data.mapping.pairs.top - first > KEY_LIMIT) {
            error_set(source->err, ERR_INPUT, "join neighbouring regions, and remove unused keys",
                      "there are more regions or keys here than the limit of %d", KEY_LIMIT);
            return locate(source, node);
        }
        for (const yaml_node_pair_t *pair = first; pair < node->data.mapping.pairs.top; pair++) {
            const yaml_node_t *key = yaml_document_get_node(&source->document, pair->key);
            for (const yaml_node_pair_t *other = first; other < pair; other++) {
                if (is_key(yaml_document_get_node(&source->document, other->key), text_of(key))) {
                    error_set(source->err, ERR_INPUT, "rename or remove one of the two",
                              "'%s' is given twice", text_of(key));
                    return locate(source, key);
                }
            }
        }
    }
    return read_mapping(source, node, read_entry);
}

static bool read_text(const Source *source, const yaml_node_t *node, char **text)
{
    replace(text, text_format("%s", text_of(node)));
    return **text || expected(source, node, "a single value");
}

/* Paths start from the folder of the file that names them. */
static bool read_path(const Source *source, const yaml_node_t *node, char **path)
{
    const char *name = text_of(node), *slash = strrchr(source->path, '/');
    const int folder = slash && name[0] != '/' ? (int)(slash + 1 - source->path) : 0;
    replace(path, text_format("%.*s%s", folder, source->path, name));
    return name[0] || expected(source, node, "a file's name");
}

static bool read_number(const Source *source, const yaml_node_t *node, uint64_t *value)
{
    if (!number_parse(text_of(node), value, source->err)) {
        return locate(source, node);
    }
    return *value <= LAYOUT_END || expected(source, node, "a number within the 32-bit addresses");
}

static bool read_flag(const Source *source, const yaml_node_t *node, bool *flag)
{
    const char *text = text_of(node);
    *flag = !strcasecmp(text, "true") || !strcasecmp(text, "yes");
    return *flag || !strcasecmp(text, "false") || !strcasecmp(text, "no") ||
           expected(source, node, "true or false");
}

static bool read_region_key(Source *source, const yaml_node_t *key, const yaml_node_t *value)
{
    ConfigRegion *region = source->region;
    for (size_t i = 0; i < COUNT_OF(REGION_NUMBERS); i++) {
        if (is_key(key, REGION_NUMBERS[i].key)) {
            Setting *setting = (Setting *)((char *)region + REGION_NUMBERS[i].offset);
            setting->given = true;
            return read_number(source, value, &setting->value);
        }
    }
    if (is_key(key, "permissions")) {
        const char *text = text_of(value);
        return text[strspn(text, "rwxRWX-")]
                   ? expected(source, value, "permissions like r-x or rw-")
                   : read_text(source, value, &region->permissions);
    }
    if (is_key(key, "file")) {
        return read_path(source, value, &region->file);
    }
    if (is_key(key, "is_entry")) {
        return read_flag(source, value, &region->is_entry);
    }
    return is_key(key, "overlay") ? read_flag(source, value, &region->overlay)
                                  : ignore(source, key);
}

/* An including file changes only the keys that it gives. */
static bool read_region(Source *source, const yaml_node_t *key, const yaml_node_t *value)
{
    Config *config = source->config;
    size_t index = 0;
    while (index < config->regions.count && !is_key(key, config->regions.items[index].name)) {
        index++;
    }
    if (index == config->regions.count) {
        ARRAY_PUSH(&config->regions, (ConfigRegion){.name = text_format("%s", text_of(key))});
    }
    source->region = &config->regions.items[index];
    replace(&source->region->where, text_format("%s:%zu", source->path, key->start_mark.line + 1));
    return read_distinct(source, value, read_region_key);
}

static bool read_symbol(Source *source, const yaml_node_t *key, const yaml_node_t *value)
{
    ConfigSymbol symbol = {0};
    if (!read_number(source, key, &symbol.address)) {
        snprintf(source->err->hint, sizeof source->err->hint,
                 "write each symbol as `address: name`, such as `0x08000101: main`");
        return false;
    }
    const bool is_named = read_text(source, value, &symbol.name);
    ARRAY_PUSH(&source->config->symbols, symbol);
    return is_named;
}

static bool read_included(Source *source, const yaml_node_t *node)
{
    if (source->config->file_count == FILE_LIMIT) {
        error_set(source->err, ERR_INPUT, "remove the `include` that leads back, or join files",
                  "the config includes itself, or more files than the limit of %d", FILE_LIMIT);
        return locate(source, node);
    }
    char *path = NULL;
    const bool was_read =
        read_path(source, node, &path) && read_source(source->config, path, source->err);
    free(path);
    return was_read;
}

static bool read_includes(Source *source, const yaml_node_t *key, const yaml_node_t *value)
{
    if (!is_key(key, "include") || is_null(value)) {
        return true;
    }
    if (value->type != YAML_SEQUENCE_NODE) {
        return read_included(source, value);
    }
    for (const yaml_node_item_t *item = value->data.sequence.items.start;
         item < value->data.sequence.items.top; item++) {
        if (!read_included(source, yaml_document_get_node(&source->document, *item))) {
            return false;
        }
    }
    return true;
}

static bool read_top_key(Source *source, const yaml_node_t *key, const yaml_node_t *value)
{
    if (is_key(key, "memory_map")) {
        return read_distinct(source, value, read_region);
    }
    if (is_key(key, "symbols")) {
        return read_mapping(source, value, read_symbol);
    }
    if (is_key(key, "entry_point")) {
        return read_text(source, value, &source->config->entry_point);
    }
    if (is_key(key, "initial_sp")) {
        return read_text(source, value, &source->config->initial_sp);
    }
    return is_key(key, "include") || ignore(source, key);
}

static bool read_document(Source *source)
{
    const yaml_node_t *root = yaml_document_get_root_node(&source->document);
    return read_mapping(source, root, read_includes) && read_distinct(source, root, read_top_key);
}

static bool read_source(Config *config, const char *path, Error *err)
{
    Source source = {.config = config, .path = path, .err = err};
    if (!document_load(&source.document, path, err)) {
        return false;
    }
    config->file_count++;
    const bool was_read = read_document(&source);
    if (source.ignored[0]) {
        error_warn("%s: these keys have no effect: %s", path, source.ignored);
    }
    yaml_document_delete(&source.document);
    return was_read;
}

Config *config_load(const char *path, Error *err)
{
    Config *config = alloc_zeroed(1, sizeof *config);
    config->path = text_format("%s", path);
    if (!read_source(config, path, err) || !config_settle_regions(config, err)) {
        config_free(config);
        return NULL;
    }
    return config;
}

void config_free(Config *config)
{
    if (!config) {
        return;
    }
    ARRAY_EACH (region, &config->regions) {
        config_free_region(region);
    }
    ARRAY_EACH (symbol, &config->symbols) {
        free(symbol->name);
    }
    ARRAY_FREE(&config->regions);
    ARRAY_FREE(&config->symbols);
    free(config->entry_point);
    free(config->initial_sp);
    free(config->path);
    free(config);
}
