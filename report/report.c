#include "report/report.h"

#include "report/contents.h"
#include "report/gate.h"
#include "report/sheets.h"

static Contents make_contents(const Results *results)
{
    Contents contents = {.results = results, .answer = answer_make(results)};
    costs_add(&contents.parts[PART_ANSWER], results);
    stacks_add(&contents.parts[PART_OUTCOMES], results);
    spreads_add(&contents.parts[PART_OUTCOMES], results);
    code_add(&contents.parts[PART_CODE], results);
    for (size_t flavor = 0; flavor < results->flavors.count; flavor++) {
        blocks_add(&contents.parts[PART_PLACES], results, flavor);
        rankings_add(&contents.parts[PART_PLACES], results, flavor);
    }
    return contents;
}

bool report_write(const Results *results, const char *folder, FILE *out, Error *err)
{
    if (!gate_check_settings(results, results->flavors.count, err)) {
        return false;
    }
    Contents contents = make_contents(results);
    bool done = sheets_write(results, folder, err) && pdf_write(&contents, folder, err) &&
                folders_write(&contents, folder, err);
    if (done) {
        Error gate = {0};
        done = gate_pass(results, &gate);
        if (results->settings.json) {
            json_print(&contents, &gate, out);
        } else {
            terminal_print(&contents, out);
        }
        fflush(out);
        *err = gate;
    }
    for (Part part = 0; part < PART_COUNT; part++) {
        exhibits_free(&contents.parts[part]);
    }
    answer_free(&contents.answer);
    return done;
}
