#include "base/file.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"

enum { READ_BLOCK = 1 << 16, READ_LIMIT = 256 << 20 };

static _Thread_local struct {
    const FileCopy *items;
    size_t count;
} in_use;

void file_use_copies(const FileCopy *copies, size_t count)
{
    in_use.items = copies;
    in_use.count = count;
}

static const FileCopy *find_copy(const char *path)
{
    ARRAY_EACH (copy, &in_use) {
        if (strcmp(copy->path, path) == 0) {
            return copy;
        }
    }
    return NULL;
}

static char *read_copy(const char *path, size_t *size, Error *err)
{
    const FileCopy *copy = find_copy(path);
    if (!copy) {
        error_set(err, ERR_INPUT, "run the campaign again", "no copy of '%s' was kept", path);
        return NULL;
    }
    *size = copy->size;
    return memcpy(alloc_zeroed(copy->size + 1, 1), copy->bytes, copy->size);
}

size_t file_match(const char *pattern, char **path)
{
    const char *found = pattern;
    size_t count = in_use.items ? find_copy(pattern) != NULL : access(pattern, F_OK) == 0;
    glob_t matches = {0};
    if (count == 0 && in_use.items) {
        ARRAY_EACH (copy, &in_use) {
            if (fnmatch(pattern, copy->path, FNM_PATHNAME | FNM_PERIOD) == 0) {
                found = copy->path;
                count += find_copy(found) == copy;
            }
        }
    } else if (count == 0 && glob(pattern, 0, NULL, &matches) == 0) {
        found = matches.gl_pathv[0];
        count = matches.gl_pathc;
    }
    *path = count == 1 ? text_format("%s", found) : NULL;
    globfree(&matches);
    return count;
}

char *file_read(const char *path, size_t *size, Error *err)
{
    if (in_use.items) {
        return read_copy(path, size, err);
    }
    ARRAY(char) text = {0};
    FILE *file = fopen(path, "rb");
    while (file) {
        ARRAY_RESERVE(&text, text.count + READ_BLOCK + 1);
        const size_t got = fread(text.items + text.count, 1, READ_BLOCK, file);
        text.count += got;
        if (got < READ_BLOCK || text.count > READ_LIMIT) {
            break;
        }
    }
    if (!file || ferror(file)) {
        error_set(err, ERR_INPUT, "check the path, and that it is a file you may read",
                  "cannot read '%s': %s", path, strerror(errno));
        ARRAY_FREE(&text);
    } else if (text.count > READ_LIMIT) {
        error_set(
            err, ERR_INPUT,
            "check that it is the file you mean; for firmware, give a stripped ELF or a HEX file",
            "'%s' is larger than the limit of %d MiB", path, READ_LIMIT >> 20);
        ARRAY_FREE(&text);
    } else {
        text.items[text.count] = '\0';
    }
    if (file) {
        fclose(file);
    }
    *size = text.count;
    return text.items;
}

bool file_write(const char *path, const void *bytes, size_t size, Error *err)
{
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    if (file && fclose(file) != 0) {
        written = false;
    }
    return written || error_set(err, ERR_OTHER, "check the folder's permissions and free space",
                                "cannot write '%s': %s", path, strerror(errno));
}

bool file_make_folder(const char *path, Error *err)
{
    char *partial = text_format("%s/", path);
    int cause = 0;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        cause = mkdir(partial, 0777) == 0 ? 0 : errno;
        *slash = '/';
    }
    free(partial);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return true;
    }
    return error_set(err, ERR_INPUT, "give -o a folder that you may write to",
                     "cannot make the folder '%s': %s", path, strerror(cause ? cause : ENOENT));
}

char *file_stem(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *stem = text_format("%s", slash ? slash + 1 : path);
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem) {
        *dot = '\0';
    }
    return stem;
}
