/* Whether two stores are of one campaign: the same inputs, and the same options where they matter.
 */
#include "host/store/internal.h"

#include <string.h>

/* A name and a value in each row. Paths may differ between machines, so only names and bytes count.
 * The first difference is the one reported, so the lists of names come before the hashes. */
static const char facts[] =
    "SELECT 'the version of flipmeter', version FROM settings"
    " UNION ALL SELECT iif(role = 'case', 'the list of cases', 'the list of flavors'),"
    "  group_concat(name, ', ') FROM (SELECT * FROM inputs ORDER BY id)"
    "  WHERE role IN ('firmware', 'case') GROUP BY role"
    " UNION ALL SELECT printf('the hash of %s %Q', role, name), xxh64 FROM inputs"
    "  WHERE role IN ('firmware', 'case')"
    " UNION ALL SELECT iif(role = 'part', 'the hash of what the config includes or loads',"
    "  'the hash of the config'), group_concat(xxh64, ', ') FROM (SELECT * FROM inputs ORDER BY id)"
    "  WHERE role IN ('config', 'part') GROUP BY role"
    " UNION ALL SELECT name, group_concat(value, ', ') FROM (SELECT * FROM options ORDER BY id)"
    "  GROUP BY name"
    " UNION ALL SELECT '--models', group_concat(name) FROM settings, models"
    "  WHERE (models >> model) & 1"
    " UNION ALL SELECT '--engine', engine FROM settings"
    " UNION ALL SELECT '--bits', bits FROM settings"
    " UNION ALL SELECT '--transient', 'given' FROM settings WHERE transient"
    " UNION ALL SELECT '--sample', printf('%u', sample) FROM settings WHERE sample"
    " UNION ALL SELECT '--seed', printf('%u', seed) FROM settings"
    " UNION ALL SELECT '--verify', printf('%u', verify) FROM settings"
    " UNION ALL SELECT '--hang-steps', hang_steps FROM settings"
    " UNION ALL SELECT '--hang-reads', hang_reads FROM settings"
    " UNION ALL SELECT 'the number of shards', shards FROM settings WHERE shards";

typedef struct {
    char *name, *value;
} Fact;

typedef ARRAY(Fact) Facts;

static Facts read_facts(Sql *sql)
{
    Facts list = {0};
    sqlite3_stmt *row = sql_prepare(sql, facts);
    while (sql_next(sql, row)) {
        ARRAY_PUSH(&list, (Fact){text_format("%s", sql_text(row, 0)),
                                 text_format("%s", sql_text(row, 1))});
    }
    sqlite3_finalize(row);
    return list;
}

static void free_facts(Facts *list)
{
    ARRAY_EACH (fact, list) {
        free(fact->name);
        free(fact->value);
    }
    ARRAY_FREE(list);
}

static const char *value_of(const Facts *list, const char *name)
{
    ARRAY_EACH (fact, list) {
        if (strcmp(fact->name, name) == 0) {
            return fact->value;
        }
    }
    return "not given";
}

static bool agree_on(const Facts *names, const Facts *there, const Facts *here, const char *remedy,
                     Error *err)
{
    ARRAY_EACH (fact, names) {
        const char *theirs = value_of(there, fact->name), *ours = value_of(here, fact->name);
        if (strcmp(theirs, ours) != 0) {
            return error_set(err, ERR_INPUT, remedy, "%s is %.400s there, and %.400s here",
                             fact->name, theirs, ours);
        }
    }
    return true;
}

bool store_check_same(Sql *there, Sql *here, const char *remedy, Error *err)
{
    Facts theirs = read_facts(there), ours = read_facts(here);
    const bool same = sql_check(there, err) && sql_check(here, err) &&
                      agree_on(&theirs, &theirs, &ours, remedy, err) &&
                      agree_on(&ours, &theirs, &ours, remedy, err);
    free_facts(&theirs);
    free_facts(&ours);
    return same;
}
