#include "sim/site_name.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "sim/input/number.h"

enum { FIELD_MODEL, FIELD_PC, FIELD_VISIT, FIELD_ADDRESS, FIELD_BIT, FIELDS };

/* The last two parts of a name. */
typedef struct {
    char register_name[16]; /* empty where it has an address */
    uint64_t address, bit;
} Spot;

static void name_register(Spot *spot, const Reference *reference, uint32_t index)
{
    (void)reference;
    if (index == REG_SP || index == REG_LR) {
        snprintf(spot->register_name, sizeof spot->register_name, index == REG_SP ? "sp" : "lr");
    } else {
        snprintf(spot->register_name, sizeof spot->register_name, "%c%u",
                 index < REG_S0 ? 'r' : 's', index % REG_S0);
    }
}

static Spot spot_of(const Reference *reference, const Site *site)
{
    const Flip *flip = &site->flip;
    Spot spot = {.register_name = "pc", .bit = flip_register_bit(flip)};
    if (flip->kind == FLIP_REGISTER) {
        name_register(&spot, reference, flip_register(flip));
    } else if (flip->kind == FLIP_SKIP) {
        spot = (Spot){.address = reference_pc(reference, site->step)};
    } else if (flip->kind != FLIP_PC) {
        spot = (Spot){.address = flip->address, .bit = flip->bit};
    }
    return spot;
}

static uint32_t visit_of(const Reference *reference, const Sites *sites, uint32_t step)
{
    return sites->visits.items[step - reference->start_step];
}

SiteName site_name(const Reference *reference, const Sites *sites, const Site *site)
{
    const Spot spot = spot_of(reference, site);
    const char *model = model_name(flip_kind_model(site->flip.kind));
    const uint64_t pc = reference_pc(reference, site->step);
    const uint32_t visit = visit_of(reference, sites, site->step);
    SiteName name;
    if (spot.register_name[0]) {
        snprintf(name.text, sizeof name.text, "%s,0x%08" PRIx64 ",%u,%s,%u", model, pc, visit,
                 spot.register_name, (unsigned)spot.bit);
    } else {
        snprintf(name.text, sizeof name.text, "%s,0x%08" PRIx64 ",%u,0x%08" PRIx64 ",%u", model, pc,
                 visit, spot.address, (unsigned)spot.bit);
    }
    return name;
}

typedef struct {
    Model model;
    uint64_t pc, visit;
    Spot spot;
} Wanted;

static const char form_hint[] =
    "give the first five columns of a row of --flips, such as fetch,0x08000720,0,0x08000723,4";

static bool parse_fields(Wanted *wanted, char *const *fields, const Image *image, Error *err)
{
    while (wanted->model < MODEL_COUNT &&
           strcasecmp(fields[FIELD_MODEL], model_name(wanted->model)) != 0) {
        wanted->model++;
    }
    if (wanted->model == MODEL_COUNT) {
        return error_set(err, ERR_INPUT, form_hint, "there is no model '%s'", fields[FIELD_MODEL]);
    }
    Spot *spot = &wanted->spot;
    const bool names_register = wanted->model == MODEL_REGISTER || wanted->model == MODEL_PC;
    if (names_register) {
        snprintf(spot->register_name, sizeof spot->register_name, "%s", fields[FIELD_ADDRESS]);
    }
    return image_resolve(image, fields[FIELD_PC], &wanted->pc, NULL, err) &&
           number_parse(fields[FIELD_VISIT], &wanted->visit, err) &&
           (names_register ||
            image_resolve(image, fields[FIELD_ADDRESS], &spot->address, NULL, err)) &&
           number_parse(fields[FIELD_BIT], &spot->bit, err);
}

static bool parse(Wanted *wanted, const char *name, const Image *image, Error *err)
{
    char *copy = text_format("%s", name), *rest = NULL;
    char *fields[FIELDS];
    for (size_t i = 0; i < FIELDS; i++) {
        fields[i] = strtok_r(i == 0 ? copy : NULL, ", \t\r\n", &rest);
    }
    const bool parsed = fields[FIELD_BIT]
                            ? parse_fields(wanted, fields, image, err)
                            : error_set(err, ERR_INPUT, form_hint,
                                        "a site has five parts: model,pc,visit,address,bit");
    free(copy);
    return parsed;
}

static bool find_in_use(const Reference *reference, const Use *use, const Spot *wanted,
                        bool transient, Site *site)
{
    for (uint32_t bits = use->chosen; bits; bits &= bits - 1) {
        *site = (Site){use->step, use_flip(use, (uint32_t)__builtin_ctz(bits), transient)};
        const Spot spot = spot_of(reference, site);
        if (spot.address == wanted->address && spot.bit == wanted->bit &&
            strcasecmp(spot.register_name, wanted->register_name) == 0) {
            return true;
        }
    }
    return false;
}

bool site_find(const Reference *reference, const Sites *sites, const char *name, bool transient,
               Site *site, Error *err)
{
    const Image *image = reference->firmware->image;
    Wanted wanted = {0};
    if (!parse(&wanted, name, image, err)) {
        return error_prefix(err, "site %s", name);
    }
    ARRAY_EACH (use, &sites->uses) {
        if (use_model(use) == wanted.model && reference_pc(reference, use->step) == wanted.pc &&
            visit_of(reference, sites, use->step) == wanted.visit &&
            find_in_use(reference, use, &wanted.spot, transient, site)) {
            return true;
        }
    }
    uint32_t arrivals = 0;
    for (uint32_t step = reference->start_step; step < reference->steps; step++) {
        arrivals += reference_pc(reference, step) == wanted.pc;
    }
    if (wanted.visit >= arrivals) {
        return error_set(
            err, ERR_INPUT, form_hint,
            "there is no site %s: the run comes to %s %u time(s), and visits count from 0", name,
            image_place(image, wanted.pc).text, arrivals);
    }
    return error_set(err, ERR_INPUT, form_hint,
                     "there is no site %s: that visit of %s has no such bit in the %s model", name,
                     image_place(image, wanted.pc).text, model_name(wanted.model));
}
