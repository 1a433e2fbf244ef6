#include "host/llvm/targets.h"

#include <llvm-c/Target.h>
#include <threads.h>

static void initialize(void)
{
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    LLVMInitializeAllDisassemblers();
}

void llvm_initialize_targets(void)
{
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, initialize);
}
