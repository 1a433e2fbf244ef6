#include "host/explore/folder.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "sim/input/config.h"

#define MANIFEST ".flipmeter-explore"
#define DRAFT MANIFEST ".draft-"
#define FOLDER_HINT "give -o a folder that you may write to"

typedef ARRAY(char *) Names;

static void names_free(Names *names)
{
    ARRAY_EACH (name, names) {
        free(*name);
    }
    ARRAY_FREE(names);
}

char *folder_case_name(size_t place)
{
    return text_format("case-%zu.csv", place + 1);
}

static char *path_in(const char *folder, const char *name)
{
    return text_format("%s/%s", folder, name);
}

/* The line for the file at `path`, under the name that it has or will have. */
static char *manifest_line(const char *path, const char *name)
{
    Error ignored;
    size_t size;
    char *bytes = file_read(path, &size, &ignored);
    char *line = text_format("%016" PRIx64 " %s\n", XXH64(bytes, size, 0), name);
    free(bytes);
    return line;
}

static int is_in_the_way(const struct dirent *entry)
{
    const char *ending = strrchr(entry->d_name, '.');
    return strcmp(entry->d_name, FOLDER_CONFIG) == 0 ||
           (entry->d_name[0] != '.' && ending && strcasecmp(ending, ".csv") == 0);
}

static bool check_is_ours(const char *folder, const char *name, Error *err)
{
    size_t size;
    char *manifest_path = path_in(folder, MANIFEST);
    char *manifest = file_read(manifest_path, &size, err);
    char *path = path_in(folder, name);
    char *line = manifest_line(path, name);
    const bool is_ours = manifest && strstr(manifest, line);
    free(line);
    free(path);
    free(manifest);
    free(manifest_path);
    return is_ours ||
           error_set(err, ERR_INPUT, "give -o another folder, or move that file out of this one",
                     "'%s' already holds %s, which explore did not write or which was changed "
                     "since; %s",
                     folder, name,
                     strcmp(name, FOLDER_CONFIG) == 0 ? "explore would overwrite it"
                                                      : "it would mix with the new cases");
}

static bool list_earlier_files(Names *names, const char *folder, Error *err)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_in_the_way, alphasort);
    bool listed = count >= 0 || error_set(err, ERR_INPUT, FOLDER_HINT, "cannot list '%s': %s",
                                          folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        listed = listed && check_is_ours(folder, entries[i]->d_name, err);
        ARRAY_PUSH(names, text_format("%s", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return listed;
}

bool folder_prepare(const char *folder, Error *err)
{
    Names earlier = {0};
    const bool ready = file_make_folder(folder, err) &&
                       (access(folder, W_OK | X_OK) == 0 ||
                        error_set(err, ERR_INPUT, FOLDER_HINT, "cannot write to '%s': %s", folder,
                                  strerror(errno))) &&
                       list_earlier_files(&earlier, folder, err);
    names_free(&earlier);
    return ready;
}

static bool remove_all(const char *folder, const Names *names, Error *err)
{
    bool removed = true;
    ARRAY_EACH (name, names) {
        char *path = path_in(folder, *name);
        removed = removed &&
                  (unlink(path) == 0 || error_set(err, ERR_OTHER, FOLDER_HINT,
                                                  "cannot remove '%s': %s", path, strerror(errno)));
        free(path);
    }
    return removed;
}

static bool write_manifest(const char *folder, const Names *drafts, const Names *names, Error *err)
{
    char *text = text_format("# What flipmeter explore wrote here, and may replace.\n");
    for (size_t i = 0; i < names->count; i++) {
        char *line = manifest_line(drafts->items[i], names->items[i]);
        char *longer = text_format("%s%s", text, line);
        free(line);
        free(text);
        text = longer;
    }
    char *path = path_in(folder, MANIFEST);
    const bool written = file_write(path, text, strlen(text), err);
    free(path);
    free(text);
    return written;
}

static bool publish(const char *folder, const Names *drafts, const Names *names, Error *err)
{
    bool moved = true;
    for (size_t i = 0; moved && i < names->count; i++) {
        char *path = path_in(folder, names->items[i]);
        moved =
            rename(drafts->items[i], path) == 0 ||
            error_set(err, ERR_OTHER, FOLDER_HINT, "cannot write '%s': %s", path, strerror(errno));
        free(path);
    }
    return moved;
}

bool folder_write(const char *folder, const Selection *selection, const MemoryMap *map,
                  const Image *image, Error *err)
{
    Names earlier = {0}, drafts = {0}, names = {0};
    bool written = list_earlier_files(&earlier, folder, err);
    for (size_t i = 0; written && i <= selection->count; i++) {
        const bool is_case = i < selection->count;
        ARRAY_PUSH(&names, is_case ? folder_case_name(i) : text_format(FOLDER_CONFIG));
        ARRAY_PUSH(&drafts, text_format("%s/" DRAFT "%zu", folder, i));
        written = is_case ? case_write(&selection->items[i].rows, drafts.items[i], image, err)
                          : config_write(drafts.items[i], map, image, err);
    }
    /* In this order, the manifest names every file that is there, wherever the program is stopped.
     */
    written = written && remove_all(folder, &earlier, err) &&
              write_manifest(folder, &drafts, &names, err) && publish(folder, &drafts, &names, err);
    for (size_t i = 0; !written && i < drafts.count; i++) {
        unlink(drafts.items[i]);
    }
    names_free(&earlier);
    names_free(&drafts);
    names_free(&names);
    return written;
}
