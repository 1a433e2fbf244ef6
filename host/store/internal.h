/* host/store/internal.h: what the files of the store share. */
#pragma once
#include "host/store/sql.h"
#include "host/store/store.h"

struct Store {
    Sql sql;
    char *finished_path;
    char *unfinished_path; /* NULL once all results are in */
    int folder_lock;       /* a descriptor, held while writing; else -1 */
};
