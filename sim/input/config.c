#include "sim/input/config.h"

#include <stdio.h>

#include "sim/input/config_data.h"

static bool read_symbol(void *context, Node *entry, Error *err)
{
    Config *config = context;
    ConfigSymbol symbol = {0};
    Node address = *entry;
    address.text = entry->key;
    if (!tree_read_number(&address, &symbol.address, err)) {
        snprintf(err->hint, sizeof err->hint,
                 "write each symbol as `address: name`, such as `0x08000101: main`");
        return false;
    }
    const bool is_named = tree_read_text(entry, &symbol.name, err);
    ARRAY_PUSH(&config->symbols, symbol);
    return is_named;
}

static bool read_tree(Config *config, Node *root, Error *err)
{
    return config_read_regions(config, root, err) &&
           tree_read_entries(tree_get(root, "symbols"), read_symbol, config, err) &&
           tree_read_text(tree_get(root, "entry_point"), &config->entry_point, err) &&
           tree_read_text(tree_get(root, "initial_sp"), &config->initial_sp, err) &&
           config_read_hooks(config, root, err) && config_read_hints(config, root, err);
}

Config *config_load(const char *path, Error *err)
{
    Config *config = alloc_zeroed(1, sizeof *config);
    Node root;
    bool loaded = tree_load(&root, &config->files, path, err);
    config->path = config->files.items[0];
    loaded = loaded && read_tree(config, &root, err);
    if (loaded) {
        tree_warn_unused(&root, &config->files);
    }
    tree_free(&root);
    if (!loaded) {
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
    ARRAY_EACH (model, &config->hints.models) {
        ARRAY_FREE(&model->values);
    }
    ARRAY_EACH (file, &config->files) {
        free(*file);
    }
    ARRAY_FREE(&config->regions);
    ARRAY_FREE(&config->symbols);
    ARRAY_FREE(&config->hints.models);
    ARRAY_FREE(&config->files);
    hooks_free(&config->hooks);
    free(config->entry_point);
    free(config->initial_sp);
    free(config);
}

const Hints *config_hints(const Config *config)
{
    static const Hints none = {0};
    return config ? &config->hints : &none;
}

size_t config_file_count(const Config *config)
{
    return config->files.count;
}

const char *config_file(const Config *config, size_t index)
{
    return config->files.items[index];
}
