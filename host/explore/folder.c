#include "host/explore/folder.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/array.h"
#include "base/file.h"

#define MANIFEST ".flipmeter-explore"
#define DRAFT MANIFEST ".draft"
#define FOLDER_HINT "give -o a folder that you may write to"

static const char *const PARTS[] = {"", FOLDER_COVERAGE "/", FOLDER_CRASHES "/"};

typedef ARRAY(char *) Names;

static void names_free(Names *names)
{
    ARRAY_EACH (name, names) {
        free(*name);
    }
    ARRAY_FREE(names);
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

static bool is_in_the_way(const char *name)
{
    const char *ending = strrchr(name, '.');
    return strcmp(name, FOLDER_CONFIG) == 0 || (ending && strcasecmp(ending, ".csv") == 0) ||
           strncmp(name, FOLDER_COVERAGE "/" FOLDER_CHART ".",
                   sizeof FOLDER_COVERAGE "/" FOLDER_CHART) == 0;
}

/* The files that explore writes, or that would pass for such, by their names from the folder. */
static Names list_files(const char *folder)
{
    Names names = {0};
    for (size_t part = 0; part < COUNT_OF(PARTS); part++) {
        char *path = path_in(folder, PARTS[part]);
        struct dirent **entries = NULL;
        const int count = scandir(path, &entries, NULL, alphasort);
        for (int i = 0; i < count; i++) {
            char *name = text_format("%s%s", PARTS[part], entries[i]->d_name);
            if (entries[i]->d_name[0] != '.' && is_in_the_way(name)) {
                ARRAY_PUSH(&names, name);
            } else {
                free(name);
            }
            free(entries[i]);
        }
        free(entries);
        free(path);
    }
    return names;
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
                     strcmp(name, FOLDER_CONFIG) == 0 || strchr(name, '/')
                         ? "explore would overwrite it"
                         : "it would mix with the new cases");
}

static bool check_all_are_ours(const char *folder, Error *err)
{
    Names names = list_files(folder);
    bool are_ours = true;
    ARRAY_EACH (name, &names) {
        are_ours = are_ours && check_is_ours(folder, *name, err);
    }
    names_free(&names);
    return are_ours;
}

bool folder_prepare(const char *folder, Error *err)
{
    return file_make_folder(folder, err) &&
           (access(folder, R_OK | W_OK | X_OK) == 0 ||
            error_set(err, ERR_INPUT, FOLDER_HINT, "cannot write to '%s': %s", folder,
                      strerror(errno))) &&
           check_all_are_ours(folder, err);
}

/* Subfolders go too, unless they hold something else. */
static bool remove_files(const char *folder, Error *err)
{
    Names names = list_files(folder);
    bool removed = true;
    ARRAY_EACH (name, &names) {
        char *path = path_in(folder, *name);
        removed = removed &&
                  (unlink(path) == 0 || error_set(err, ERR_OTHER, FOLDER_HINT,
                                                  "cannot remove '%s': %s", path, strerror(errno)));
        free(path);
    }
    names_free(&names);
    for (size_t part = 1; part < COUNT_OF(PARTS); part++) {
        char *path = path_in(folder, PARTS[part]);
        rmdir(path);
        free(path);
    }
    return removed;
}

static bool write_manifest(const char *folder, const char *draft, const Names *names, Error *err)
{
    char *text = text_format("# What flipmeter explore wrote here, and may replace.\n");
    ARRAY_EACH (name, names) {
        char *path = path_in(draft, *name);
        char *line = manifest_line(path, *name);
        char *longer = text_format("%s%s", text, line);
        free(line);
        free(path);
        free(text);
        text = longer;
    }
    char *path = path_in(folder, MANIFEST);
    const bool written = file_write(path, text, strlen(text), err);
    free(path);
    free(text);
    return written;
}

static bool move_file(const char *draft, const char *folder, const char *name, Error *err)
{
    char *from = path_in(draft, name), *to = path_in(folder, name);
    char *parent = text_format("%.*s", (int)(strrchr(to, '/') - to), to);
    const bool moved =
        file_make_folder(parent, err) &&
        (rename(from, to) == 0 ||
         error_set(err, ERR_OTHER, FOLDER_HINT, "cannot write '%s': %s", to, strerror(errno)));
    free(parent);
    free(to);
    free(from);
    return moved;
}

bool folder_replace(const char *folder, FolderWriter *write, const void *context, Error *err)
{
    char *draft = path_in(folder, DRAFT);
    bool written =
        remove_files(draft, err) && file_make_folder(draft, err) && write(draft, context, err);
    Names names = list_files(draft);
    /* In this order, the manifest names every file that is there, wherever the program is stopped.
     */
    written = written && check_all_are_ours(folder, err) && remove_files(folder, err) &&
              write_manifest(folder, draft, &names, err);
    ARRAY_EACH (name, &names) {
        written = written && move_file(draft, folder, *name, err);
    }
    remove_files(draft, &(Error){0});
    rmdir(draft);
    names_free(&names);
    free(draft);
    return written;
}
