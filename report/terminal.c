#include "report/terminal.h"

#include "report/answer.h"

void terminal_print(const Results *results, FILE *out)
{
    Answer answer = answer_make(results);
    tabular_print_paragraph(answer.title, out);
    if (results->verification) {
        fprintf(out, "Verification: %s\n", results->verification);
    }
    fputc('\n', out);
    tabular_print(&answer.table, out);
    fputc('\n', out);
    tabular_print_paragraph(answer.key, out);
    fputc('\n', out);
    tabular_print_paragraph(answer.conclusion, out);
    answer_free(&answer);
}
