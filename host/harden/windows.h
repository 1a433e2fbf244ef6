/* host/harden/windows.h: the turns of loops, and the calls, in which selected instructions are
 * vulnerable. For a cipher these are the rounds that attacks can use. */
#pragma once
#include "host/llvm/protect.h"
#include "host/score/trace.h"

/* Fills the protection's windows, needless calls and leads_to_checks, given its selection. */
void windows_find(Protection *protection, const Code *code, const Trace *trace,
                  const bool *vulnerable);
