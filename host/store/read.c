/* Reading what a campaign was given, and where its failures lie. */
#include "host/store/internal.h"

#include <stdio.h>
#include <string.h>

static const char *lend(Store *store, sqlite3_stmt *row, int column)
{
    ARRAY_PUSH(&store->lent, text_format("%s", sql_text(row, column)));
    return store->lent.items[store->lent.count - 1];
}

bool store_read_settings(Store *store, StoreSettings *settings, Error *err)
{
    Sql *sql = &store->sql;
    *settings = (StoreSettings){0};
    sqlite3_stmt *row =
        sql_prepare(sql, "SELECT command, engine, cpu, models, bits, transient, sample, seed,"
                         " hang_steps, hang_reads, chip_bits FROM settings");
    if (sql_next(sql, row)) {
        *settings = (StoreSettings){lend(store, row, 0),
                                    lend(store, row, 1),
                                    lend(store, row, 2),
                                    (uint32_t)sql_integer(row, 3),
                                    (uint32_t)sql_integer(row, 4),
                                    sql_integer(row, 5) != 0,
                                    sql_integer(row, 6),
                                    sql_integer(row, 7),
                                    sql_integer(row, 8),
                                    sql_integer(row, 9),
                                    .chip_bits = sql_integer(row, 10)};
    } else {
        store_note_damage(sql, "no settings");
    }
    sqlite3_finalize(row);
    row = sql_prepare(sql, "SELECT name, value FROM options ORDER BY id");
    while (sql_next(sql, row)) {
        ARRAY_PUSH(&settings->options, (StoreOption){lend(store, row, 0), lend(store, row, 1)});
    }
    sqlite3_finalize(row);
    return sql_check(sql, err);
}

bool store_read_inputs(Store *store, const char *role, const char *name, StoreInputs *inputs,
                       Error *err)
{
    Sql *sql = &store->sql;
    const size_t before = inputs->count;
    sqlite3_stmt *row = sql_prepare(
        sql,
        "SELECT path, bytes FROM inputs WHERE role = ? AND name = coalesce(?, name) ORDER BY id");
    sql_bind(sql, row, "tt", role, name);
    while (sql_next(sql, row)) {
        const void *bytes = sqlite3_column_blob(row, 1);
        const size_t size = (size_t)sqlite3_column_bytes(row, 1);
        ARRAY_PUSH(inputs,
                   (FileCopy){text_format("%s", sql_text(row, 0)),
                              memcpy(alloc_zeroed(size + 1, 1), bytes ? bytes : "", size), size});
    }
    sqlite3_finalize(row);
    if (inputs->count == before && strcmp(role, "firmware") == 0) {
        store_note_damage(sql, "no firmware");
    }
    return sql_check(sql, err);
}

void store_free_inputs(StoreInputs *inputs)
{
    ARRAY_EACH (input, inputs) {
        free(input->path);
        free(input->bytes);
    }
    ARRAY_FREE(inputs);
}

/* Of the flavor ?1, each with the place of its site's case among the flavor's.
 * CROSS keeps SQLite from going through the places once for each case. */
#define FLAVOR_PLACES                                                                              \
    " FROM places CROSS JOIN (SELECT id AS site_trace, row_number() OVER (ORDER BY id) - 1 AS "    \
    "site_case,"                                                                                   \
    " count(*) OVER () AS cases FROM traces WHERE flavor = ?1) USING (site_trace)"                 \
    " WHERE first_trace = (SELECT min(id) FROM traces WHERE flavor = ?1)"

static StorePlace read_place(sqlite3_stmt *row)
{
    const double cases = sql_real(row, 10);
    const bool is_register = sqlite3_column_type(row, 1) == SQLITE_TEXT;
    StorePlace place = {
        .pc = sql_integer(row, 0),
        .variable = is_register ? 0 : sql_integer(row, 1),
        .in_frame = sql_integer(row, 2) != 0,
        .model = (Model)sql_integer(row, 3),
        .amount = {sql_real(row, 4) / cases, sql_real(row, 5) / cases,
                   sql_real(row, 6) / (cases * cases)},
        .site_case = (uint32_t)sql_integer(row, 8),
        .site_corrupts = sql_integer(row, 9) == VERDICT_CORRUPT,
    };
    snprintf(place.register_name, sizeof place.register_name, "%s",
             is_register ? sql_text(row, 1) : "");
    snprintf(place.site, sizeof place.site, "%s", sql_text(row, 7));
    return place;
}

bool store_read_places(Store *store, const char *flavor, uint32_t models, StorePlaces *places,
                       Error *err)
{
    Sql *sql = &store->sql;
    *places = (StorePlaces){0};
    sqlite3_stmt *row = sql_prepare(
        sql, "SELECT pc, variable, in_frame, model, failing, exposure, variance, site, site_case,"
             " site_verdict, cases" FLAVOR_PLACES
             " AND (?2 >> model) & 1 AND model >= 0 ORDER BY pc, variable, in_frame, model");
    sql_bind(sql, row, "ti", flavor, (uint64_t)models);
    while (sql_next(sql, row)) {
        ARRAY_PUSH(places, read_place(row));
    }
    sqlite3_finalize(row);
    return sql_check(sql, err);
}

bool store_names_site(Store *store, const char *flavor, const char *site, size_t *case_index)
{
    const uint64_t found = sql_run(
        &store->sql, "SELECT site_case + 1" FLAVOR_PLACES " AND site = ?2", "tt", flavor, site);
    *case_index = found - 1;
    return found > 0;
}
