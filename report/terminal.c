#include "report/terminal.h"

#include <glib.h>
#include <string.h>

#include "report/answer.h"

enum { LINE_COLUMNS = 100, GROUP_GAP = 2, COLUMN_GAP = 1 };

/* The columns that UTF-8 text takes on a terminal. */
static int text_columns(const char *text)
{
    char *valid = g_utf8_make_valid(text, -1);
    int columns = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        columns += g_unichar_iszerowidth(letter) ? 0 : g_unichar_iswide(letter) ? 2 : 1;
    }
    g_free(valid);
    return columns;
}

static void print_paragraph(const char *text, FILE *out)
{
    char **words = g_strsplit(text, " ", -1);
    int used = 0;
    for (char **word = words; *word; word++) {
        const int columns = text_columns(*word);
        if (used > 0) {
            const bool fits = used + 1 + columns <= LINE_COLUMNS;
            fputc(fits ? ' ' : '\n', out);
            used = fits ? used + 1 : 0;
        }
        fputs(*word, out);
        used += columns;
    }
    fputc('\n', out);
    g_strfreev(words);
}

typedef struct {
    int name;
    int columns[ANSWER_MAX_COLUMNS]; /* each with the gap on its left */
} Widths;

static Widths measure(const Results *results, const Answer *answer)
{
    Widths widths = {.name = (int)strlen("flavor")};
    int room = LINE_COLUMNS;
    for (size_t i = 0; i < answer->column_count; i++) {
        const AnswerColumn *column = &answer->columns[i];
        size_t widest = strlen(column->heading);
        for (size_t flavor = 0; flavor < results->flavors.count; flavor++) {
            widest = MAX_OF(widest, strlen(column->cells[flavor].text));
        }
        widths.columns[i] = (int)widest + COLUMN_GAP;
    }
    for (size_t first = 0; first < answer->column_count;) {
        const size_t end = answer_group_end(answer, first);
        widths.columns[first] += GROUP_GAP - COLUMN_GAP;
        int span = 0;
        for (size_t i = first; i < end; i++) {
            span += widths.columns[i];
        }
        const int lacking = MAX_OF(0, (int)strlen(answer->columns[first].group) + GROUP_GAP - span);
        widths.columns[first] += lacking;
        room -= span + lacking;
        first = end;
    }
    for (size_t flavor = 0; flavor < results->flavors.count; flavor++) {
        const int columns = text_columns(results->flavors.items[flavor].name);
        widths.name = columns <= room ? MAX_OF(widths.name, columns) : widths.name;
    }
    return widths;
}

static void print_headings(const Answer *answer, const Widths *widths, FILE *out)
{
    fprintf(out, "%*s", widths->name, "");
    const char *group = "";
    int span = 0;
    for (size_t i = 0; i < answer->column_count; i++) {
        if (answer->columns[i].group) {
            fprintf(out, "%*s", span, group);
            group = answer->columns[i].group;
            span = 0;
        }
        span += widths->columns[i];
    }
    fprintf(out, "%*s\n%-*s", span, group, widths->name, "flavor");
    for (size_t i = 0; i < answer->column_count; i++) {
        fprintf(out, "%*s", widths->columns[i], answer->columns[i].heading);
    }
    fputc('\n', out);
}

/* A name too long for its column gets a line of its own: cut short, two could look the same. */
static void print_name(const char *name, int width, FILE *out)
{
    const int columns = text_columns(name);
    if (columns <= width) {
        fprintf(out, "%s%*s", name, width - columns, "");
    } else {
        fprintf(out, "%s\n%*s", name, width, "");
    }
}

void terminal_print(const Results *results, FILE *out)
{
    Answer answer = answer_make(results);
    const Widths widths = measure(results, &answer);
    print_paragraph(answer.title, out);
    if (results->verification) {
        fprintf(out, "Verification: %s\n", results->verification);
    }
    fputc('\n', out);
    print_headings(&answer, &widths, out);
    for (size_t flavor = 0; flavor < results->flavors.count; flavor++) {
        print_name(results->flavors.items[flavor].name, widths.name, out);
        for (size_t i = 0; i < answer.column_count; i++) {
            fprintf(out, "%*s", widths.columns[i], answer.columns[i].cells[flavor].text);
        }
        fputc('\n', out);
    }
    fputc('\n', out);
    print_paragraph(answer.key, out);
    fputc('\n', out);
    print_paragraph(answer.conclusion, out);
    answer_free(&answer);
}
