#include "base/outcome.h"

const char *model_name(Model model)
{
    static const char *const names[MODEL_COUNT] = {"fetch", "load", "register", "pc", "skip"};
    return names[model];
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"masked", "corrupt",       "detected",
                                                     "crash",  "unpredictable", "hang"};
    return names[verdict];
}
