/* host/store/internal.h: what the files of the store share. */
#pragma once
#include "host/store/sql.h"
#include "host/store/store.h"

struct Store {
    Sql sql;
    char *finished_path;
    char *unfinished_path; /* NULL once all results are in */
    ARRAY(char *) lent;    /* strings that readers were given */
    int folder_lock;       /* a descriptor, held while writing; else -1 */
};

/* Fails the reading, unless it has failed already. `what` follows "the store has". */
void store_note_damage(Sql *sql, const char *what);
