/* Each chart and table in files of its own. */
#include <dirent.h>
#include <unistd.h>

#include "base/file.h"
#include "report/contents.h"

/* A figure of another campaign, or of other options, would pass for one of these. */
static void remove_earlier(const char *path)
{
    static const char ours[] = "^(costs|rates|intervals|ranges|models|code|increase|outcomes|"
                               "verdicts|probability|failing-share|"
                               "(failing|probability|exposure)-ratio|(blocks|functions|lines|"
                               "variables|frames|registers)-[0-9]+-[-_A-Za-z0-9]*)"
                               "\\.(csv|tex|pdf|svg|png)$";
    GRegex *pattern = g_regex_new(ours, G_REGEX_RAW, 0, NULL);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (g_regex_match(pattern, entry->d_name, 0, NULL)) {
            unlinkat(dirfd(folder), entry->d_name, 0);
        }
    }
    if (folder) {
        closedir(folder);
    }
    g_regex_unref(pattern);
}

static bool save(const Contents *contents, const Exhibit *exhibit, const char *folder, Error *err)
{
    const ReportSettings *settings = &contents->results->settings;
    if (exhibit->draw && settings->figures) {
        const Chart chart = exhibit_chart(exhibit);
        return chart_save(&chart, folder, settings->width, err);
    }
    const bool is_costs = exhibit == contents->parts[PART_ANSWER].items;
    char *caption =
        text_format("%s. %s", exhibit->title, is_costs ? contents->answer.key : exhibit->caption);
    const bool saved =
        tabular_save_csv(&exhibit->table, folder, exhibit->name, err) &&
        (exhibit->draw || tabular_save_latex(&exhibit->table, folder, exhibit->name, caption, err));
    free(caption);
    return saved;
}

bool folders_write(const Contents *contents, const char *folder, Error *err)
{
    char *figures = text_format("%s/figures", folder), *tables = text_format("%s/tables", folder);
    remove_earlier(figures);
    remove_earlier(tables);
    bool saved = file_make_folder(figures, err) && file_make_folder(tables, err);
    for (Part part = 0; part < PART_COUNT; part++) {
        ARRAY_EACH (exhibit, &contents->parts[part]) {
            saved = saved && save(contents, exhibit, exhibit->draw ? figures : tables, err);
        }
    }
    free(figures);
    free(tables);
    return saved;
}
