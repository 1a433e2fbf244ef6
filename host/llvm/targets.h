/* host/llvm/targets.h: for the files of this folder. */
#pragma once

/* Registers all of LLVM's back ends, once. Thread safe. */
void llvm_initialize_targets(void);
