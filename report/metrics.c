#include "report/metrics.h"

#include <math.h>

const char *scope_name(Scope scope)
{
    static const char *const names[SCOPE_COUNT] = {"RAM", "text", "register", "PC", "skip", "all"};
    return names[scope];
}

Scope scope_of_model(Model model)
{
    static const Scope scopes[MODEL_COUNT] = {SCOPE_TEXT, SCOPE_RAM, SCOPE_REGISTER, SCOPE_PC,
                                              SCOPE_SKIP};
    return scopes[model];
}

static bool in_scope(const Results *results, Scope scope, Model model)
{
    return (results->models >> model & 1) && (scope == SCOPE_ALL || scope == scope_of_model(model));
}

static bool has_memory(const Results *results, Scope scope)
{
    return in_scope(results, scope, MODEL_FETCH) || in_scope(results, scope, MODEL_LOAD);
}

Scopes scopes_run(const Results *results)
{
    Scopes scopes = {0};
    for (Scope scope = 0; scope < SCOPE_ALL; scope++) {
        for (Model model = 0; model < MODEL_COUNT; model++) {
            if (in_scope(results, scope, model)) {
                scopes.items[scopes.count++] = scope;
            }
        }
    }
    if (scopes.count > 1) {
        scopes.items[scopes.count++] = SCOPE_ALL;
    }
    return scopes;
}

const char *metric_name(Metric metric)
{
    static const char *const names[] = {"steps", "failing", "probability", "exposure",
                                        "detected_share"};
    return names[metric];
}

const char *flags_name(int flags)
{
    static const char *const names[FLAG_CLASSES] = {"none",       "path",           "read",
                                                    "path_read",  "write",          "path_write",
                                                    "read_write", "path_read_write"};
    return names[flags];
}

/* How many sites each flip stands for: 0 outside the scope, NAN where a sample drew none. */
static double weight(const Results *results, const ResultTrace *trace, Scope scope, Model model)
{
    const ResultCounts *counts = &trace->models[model];
    if (!in_scope(results, scope, model) || counts->sites == 0) {
        return 0;
    }
    const uint64_t flips = results_count(counts, ANY_FLAGS, ANY_VERDICT);
    return flips ? (double)counts->sites / (double)flips : NAN;
}

static double estimate_flips(const Results *results, const ResultTrace *trace, Scope scope,
                             int flags, int verdict)
{
    double total = 0;
    for (Model model = 0; model < MODEL_COUNT; model++) {
        total += weight(results, trace, scope, model) *
                 (double)results_count(&trace->models[model], flags, verdict);
    }
    return total;
}

/* A sample scales each block execution's term, not its bits: one drawn flip stands for flips in
 * many executions, and scaled bits could pass the size of the chip. */
static double probability(const Results *results, const ResultTrace *trace, Scope scope)
{
    if (!has_memory(results, scope)) {
        return NAN;
    }
    double weights[MEMORY_MODELS];
    for (Model model = 0; model_flips_memory(model); model++) {
        weights[model] = weight(results, trace, scope, model);
        if (isnan(weights[model])) {
            return NAN;
        }
    }
    double log_survival = 0;
    for (size_t i = 0; i < trace->blocks.count; i++) {
        const ResultBlocks *blocks = &trace->blocks.items[i];
        double bits = 0, weighted_bits = 0;
        for (Model model = 0; model_flips_memory(model); model++) {
            bits += weights[model] > 0 ? (double)blocks->failing[model] : 0;
            weighted_bits += weights[model] * (double)blocks->failing[model];
        }
        if (bits > 0) {
            const double chance = fmin(bits / (double)results->chip_bits, 1);
            log_survival += (double)blocks->executions * (weighted_bits / bits) * log1p(-chance);
        }
    }
    return fabs(expm1(log_survival));
}

static double exposure(const Results *results, const ResultTrace *trace, Scope scope)
{
    if (results->transient || !has_memory(results, scope)) {
        return NAN;
    }
    double total = in_scope(results, scope, MODEL_LOAD) ? (double)trace->output_exposure : 0;
    for (Model model = 0; model_flips_memory(model); model++) {
        total +=
            weight(results, trace, scope, model) * (double)trace->models[model].failing_exposure;
    }
    return total;
}

static double divide(double value, double base)
{
    return base > 0 ? value / base : NAN;
}

static double measure(const Results *results, const ResultTrace *trace, Metric metric, Scope scope)
{
    if (!trace) {
        return NAN;
    }
    switch (metric) {
    case METRIC_STEPS:
        return (double)trace->steps;
    case METRIC_FAILING:
        return estimate_flips(results, trace, scope, ANY_FAILING, ANY_VERDICT);
    case METRIC_PROBABILITY:
        return probability(results, trace, scope);
    case METRIC_EXPOSURE:
        return exposure(results, trace, scope);
    case METRIC_DETECTED_SHARE:
        return divide(estimate_flips(results, trace, scope, ANY_FAILING, VERDICT_DETECTED),
                      estimate_flips(results, trace, scope, ANY_FAILING, ANY_VERDICT));
    }
    return NAN;
}

double metrics_value(const Results *results, size_t flavor, size_t case_index, Quantity quantity)
{
    const ResultTrace *trace = results_trace(results, flavor, case_index);
    const double value = measure(results, trace, quantity.metric, quantity.scope);
    if (!quantity.ratio) {
        return value;
    }
    const ResultTrace *baseline = results_trace(results, 0, case_index);
    return divide(value, measure(results, baseline, quantity.metric, quantity.scope));
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const double *sorted, size_t count, double share)
{
    const double rank = share * (double)(count - 1);
    const double below = sorted[(size_t)floor(rank)], above = sorted[(size_t)ceil(rank)];
    return below + (rank - floor(rank)) * (above - below);
}

Spread metrics_spread(const Results *results, size_t flavor, Quantity quantity)
{
    double *values = alloc_zeroed(results->cases.count + 1, sizeof *values);
    size_t count = 0;
    double sum = 0;
    for (size_t i = 0; i < results->cases.count; i++) {
        const double value = metrics_value(results, flavor, i, quantity);
        if (!isnan(value)) {
            values[count++] = value;
            sum += value;
        }
    }
    Spread spread = {0, NAN, NAN, NAN, NAN, NAN, NAN};
    if (count > 0) {
        qsort(values, count, sizeof *values, compare_doubles);
        spread = (Spread){.cases = count,
                          .mean = sum / (double)count,
                          .minimum = values[0],
                          .lower_quartile = quantile(values, count, 0.25),
                          .median = quantile(values, count, 0.5),
                          .upper_quartile = quantile(values, count, 0.75),
                          .maximum = values[count - 1]};
    }
    free(values);
    return spread;
}

double metrics_mean_flips(const Results *results, size_t flavor, Scope scope, int flags,
                          int verdict)
{
    double sum = 0, cases = 0;
    for (size_t i = 0; i < results->cases.count; i++) {
        const ResultTrace *trace = results_trace(results, flavor, i);
        const double flips = trace ? estimate_flips(results, trace, scope, flags, verdict) : NAN;
        if (!isnan(flips)) {
            sum += flips;
            cases++;
        }
    }
    return divide(sum, cases);
}

Coverage metrics_coverage(const Results *results)
{
    Coverage coverage = {0};
    for (size_t flavor = 0; flavor < results->flavors.count; flavor++) {
        for (size_t i = 0; i < results->cases.count; i++) {
            const ResultTrace *trace = results_trace(results, flavor, i);
            for (Model model = 0; trace && model < MODEL_COUNT; model++) {
                if (in_scope(results, SCOPE_ALL, model)) {
                    const ResultCounts *counts = &trace->models[model];
                    coverage.flips += results_count(counts, ANY_FLAGS, ANY_VERDICT);
                    coverage.sites += counts->sites;
                }
            }
        }
    }
    return coverage;
}

bool metrics_sampled(const Results *results)
{
    const Coverage coverage = metrics_coverage(results);
    return coverage.flips < coverage.sites;
}
