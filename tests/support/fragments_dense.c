/* Dense programs keep many runs on one path with different data, so that they go in lanes.
 *
 * r10 is a digest: results are folded into it, and operands are made from it. r11 is scratch. Any
 * wrong value would make a run corrupt, so the ending lets out only one bit for each flag. */
#include "base/array.h"
#include "tests/support/fragments.h"

#define FOLD(from) "add r10, " from ", r10, ror #7;"
#define FOLD_FLAGS "it $C; eor$C r10, r10, #$i; adc r10, r10, r10, lsl #2;"
#define FOLD_FLOAT(from) "vmov r11, " from ";" FOLD("r11")
#define FOLD_FPSCR "vmrs r11, fpscr;" FOLD("r11")
#define VARY(to) "eor " to ", r10, r10, ror #$s;"
#define SPECIAL(to, table)                                                                         \
    "ubfx $a, r10, #$n, #4; ldr $b, =" table "; ldr " to ", [$b, $a, lsl #2];"
#define SPECIAL_FLOAT(to) SPECIAL("$a", "special_floats") "vmov " to ", $a; ror r10, r10, #4;"
#define USUAL_FLOAT(to) "sbfx r11, r10, #$n, #12; vmov " to ", r11; vcvt.f32.s32 " to ", " to ";"
#define ONLY_INEXACT "mov r11, #16; vmsr fpscr, r11;"

// clang-format off
static const Fragment bodies[] = {
    /* Arithmetic, with its flags read */
    {0, 6, VARY("$a") "$o $a, $b;" FOLD_FLAGS FOLD("$a")},
    {0, 6, "$I; $I; $I;" FOLD_FLAGS},
    {0, 6, "$I;" FOLD_FLAGS "$I;" FOLD_FLAGS},
    {0, 6, VARY("$a") "$Os $b, $r, $a, $S #$s;" FOLD_FLAGS FOLD("$b")},
    {0, 4, SPECIAL("$c", "special_words") "$Os $b, $c, $r;" FOLD_FLAGS FOLD("$b")},
    {0, 4, "and $a, r10, #3; ubfx $b, r10, #9, #2; cmp $a, $b;" FOLD_FLAGS "cmn $a, $b;" FOLD_FLAGS},
    {0, 3, VARY("$a") "movs $b, #$y; $Ss $a, $b;" FOLD_FLAGS FOLD("$a")},
    {0, 2, VARY("$a") "lsrs $b, $a, #32;" FOLD_FLAGS "asrs $b, $a, #32;" FOLD_FLAGS FOLD("$b")},
    {0, 2, VARY("$a") "muls $a, $b;" FOLD_FLAGS "mla $b, $a, $c, r10; mls r10, $b, $c, $a"},
    {0, 2, VARY("$a") "movt $a, #$i; bfi $b, $a, #$n, #9; sxth $c, $b, ror #8;" FOLD("$c") FOLD("$a")},
    {0, 3, "cmp r10, $a; ite $C; mov$C $a, #$i; add$N $a, $b, r10;" FOLD("$a")},
    {0, 2, "cmp r10, $a; rrxs $b, $c;" FOLD_FLAGS FOLD("$b")},

    /* Memory, at the same address in all lanes and at different ones */
    {0, 5, "str r10, [r7, #$y]; strb r10, [r7, #$y]; ldr $a, [r7, #$y];" FOLD("$a")},
    {0, 4, "strh r10, [r7, #$y]; strb r7, [r7, #$y]; ldrsh $a, [r7, #$y]; ldrsb $b, [r7, #$y];"
           FOLD("$a") FOLD("$b")},
    {0, 3, "str r7, [r7, #$y]; strd r10, $a, [r7, #$w]; ldrd $b, $c, [r7, #$w];" FOLD("$b") FOLD("$c")},
    {0, 4, "and $a, r10, #63; ldr $b, =special_floats; ldrsb $c, [$b, $a];" FOLD("$c")},
    {0, 4, "and $a, r10, #15; ldrsh $b, [r7, $a, lsl #1]; ldrb $c, [r7, $a];" FOLD("$b") FOLD("$c")},
    {0, 3, "and $a, r10, #28; add $a, r7; ldr $b, [$a], #4; ldrh $c, [$a, #2]!;"
           FOLD("$a") FOLD("$b") FOLD("$c")},
    {0, 1, "and $a, r10, #5; ldr $b, [r7, $a];" FOLD("$b")},
    {0, 1, "and $a, r10, #4; str r10, [r7, $a]"},
    {0, 1, "and $a, r10, #0x800; ldr $b, [r7, $a];" FOLD("$b")},
    {0, 2, "str r10, [r7, #8]; ldrex $a, [r7, #8]; strex $b, $c, [r7, #$w];" FOLD("$a")},

    /* Lanes that part */
    {NEED_NESTING, 1, "mov $b, sp; and $a, r10, #4; sub $a, $b, $a; mov sp, $a; push {$b}; $X;"
                      "pop {$b}; mov sp, $b"},
    {0, 1, "adr $a, $L1; and $b, r10, #4; add $a, $b; add $a, #1; push {$a}; pop {pc};"
           ".balign 4; $L1: add r10, r10, #$i"},
    {0, 1, "and $a, r10, #8; cbz $a, $L1; add r10, r10, #$i; $L1:"},
    {0, 1, "cmp r10, $a; mrs $b, apsr;" FOLD("$b")},
    {0, 1, "and $a, r10, #0x90000000; msr apsr_nzcvq, $a;" FOLD_FLAGS},
    {NEED_RAM_CODE, 2, "ldr r2, =ram_code; and r3, r10, #1; strb r3, [r2]; adds r2, #1; blx r2;"
                       FOLD("r0")},
    /* MOVW across two words, with its constant in the second, and then BX LR */
    {NEED_RAM_CODE, 2, "ldr r2, =ram_code + 18; movw r3, #0xf240; strh r3, [r2]; and r3, r10, #$n;"
                       "orr r3, #0x47000000; orr r3, #0x700000; str r3, [r2, #2]; adds r2, #1;"
                       "blx r2;" FOLD("r0")},
    /* The priority of an interrupt that never comes */
    {NEED_PRIVILEGE, 2, "ldr $a, =0xe000e404; ldr $b, [$a];" FOLD("$b") "and $b, r10, #0x80;"
                        "str $b, [$a]"},

    /* Floating point */
    {NEED_DOUBLE, 3, "vmov s0, r10; cmp r10, $a; vselge.f32 s2, s0, s1;" FOLD_FLOAT("s2")},
    {NEED_M4, 6, USUAL_FLOAT("s0") USUAL_FLOAT("s1") "$F.f32 s2, s0, s1;" FOLD_FLOAT("s2")},
    {NEED_M4, 6, ONLY_INEXACT SPECIAL_FLOAT("s0") SPECIAL_FLOAT("s1") "vmov s2, r10;"
                 "$F.f32 s2, s0, s1;" FOLD_FLOAT("s2") FOLD_FPSCR},
    {NEED_M4, 6, ONLY_INEXACT SPECIAL_FLOAT("s0") "vsqrt.f32 s1, s0; vcvt.s32.f32 s2, s0;"
                 FOLD_FLOAT("s1") FOLD_FLOAT("s2") FOLD_FPSCR},
    {NEED_M4, 6, ONLY_INEXACT "vmov s3, r10; vmov s15, $a; $F.f32 s3, s3, s15;" FOLD_FLOAT("s3") FOLD_FPSCR},
    {NEED_M4, 6, ONLY_INEXACT SPECIAL_FLOAT("s0") "vcmp.f32 s0, $f; vmrs APSR_nzcv, fpscr;"
                 FOLD_FLAGS "vcmpe.f32 s0, #0;" FOLD_FPSCR},
    {NEED_M4, 4, "vmov s0, r10; vabs.f32 s1, s0; vneg.f32 s2, s0; cmp r10, $a; it $C;"
                 "vmov$C.f32 s2, s1;" FOLD_FLOAT("s2")},
    {NEED_M4, 4, "mov r11, #$n << 22; orr r11, #16; vmsr fpscr, r11; vmov s0, r10;"
                 "$F.f32 s1, s0, s0;" FOLD_FLOAT("s1") FOLD_FPSCR},
    {NEED_M4, 4, "$F.f32 s1, s0, s0; and r11, r10, #0x3c00000; orr r11, #16; vmsr fpscr, r11;"
                 "vmov s0, r10; $F.f32 s1, s0, s0;" FOLD_FLOAT("s1") FOLD_FPSCR},
    {NEED_M4, 4, "mov r11, #1 << 24; orr r11, #16; vmsr fpscr, r11;" SPECIAL_FLOAT("s0")
                 "vmov.f32 s1, #1.5; $F.f32 s1, s1, s0;" FOLD_FLOAT("s1") FOLD_FPSCR},
    {NEED_M4, 3, "mov r11, #0; vmsr fpscr, r11;" USUAL_FLOAT("s0") "$F.f32 s1, s0, s0;" FOLD_FPSCR},
    {NEED_M4, 3, "vmov s15, s16, r10, $a; vpush {s15-s16}; vpop {s0-s1};" FOLD_FLOAT("s1")},

    /* Frames */
    {NEED_THREAD, 6, VARY("r1") VARY("r12") "cmp r10, $a; svc #1;" FOLD_FLAGS FOLD("r0") FOLD("r12")},
    {NEED_THREAD, 2, "svc #1; mov r8, r8"},
    {NEED_THREAD | NEED_M4, 6, "vmov s15, r10; vcmp.f32 s15, s0; svc #1;" FOLD_FLOAT("s15") FOLD_FPSCR},
    {NEED_THREAD | NEED_INTERRUPTS, 4, VARY("r2") "cmp r10, $a; wfi;" FOLD_FLAGS FOLD("r2")},

    /* Writes that are right in most lanes */
    {NEED_MMIO, 3, "ldr $a, =status; and $b, r10, #7; clz $b, $b; lsr $b, #5; str $b, [$a, #4]"},
    {NEED_MMIO, 3, "ldr $a, =status; lsl $b, r10, #8; strb $b, [$a, #8]"},
    {NEED_MMIO, 3, "ldr $a, =status; ldr $b, [$a, #4];" FOLD("$b")},
};

const Fragments dense_fragments = {bodies, COUNT_OF(bodies)};

const char dense_library[] =
    ".balign 4; special_floats: .word 0, 0x80000000, 1, 0x807fffff, 0x00800000, 0x00800001,"
    "0x3f7fffff, 0x3f800000, 0xbf800000, 0x4f000000, 0xcf000000, 0x7f7fffff, 0x7f800000,"
    "0xff800000, 0x7fc00000, 0x7f800001;"
    "special_words: .word 0, 0, 1, -1, -1, 2, 31, 32, 33, 255, 0x8000, 0xffff, 0x7fffffff,"
    "0x80000000, 0x80000000, 0x80000001;";

const char dense_opening[] =
    ".rept 3; ldr $a, =$k; eor r10, $a, r10, ror #$s; .endr;"
    "movs $a, #8; $L1: add r10, r10, r10, ror #11; subs $a, #1; bne $L1;"
    ".irp to, r0, r1, r2, r3, r4, r5, r8, r9, r12; add r10, r10, r10, lsl #1; mov \\to, r10; .endr;";

/* r0 points at the frame. The PC may skip a `mov r8, r8`. */
const char dense_frame_edit[] =
    "ldr r1, [r0, #28]; and r2, r10, #0x50000000; eors r1, r2; ldr r2, [r0, #24]; ldrh r3, [r2];"
    "movw r12, #0x46c0; cmp r3, r12; bne 1f; and r3, r10, #2; add r2, r3; str r2, [r0, #24];"
    "and r3, r10, #1 << 27; eors r1, r3; 1: str r1, [r0, #28]; tst lr, #16; bne 1f;"
    "ldr r1, [r0, #96]; and r2, r10, #0xf000f000; eors r1, r2; str r1, [r0, #96]; 1: mov r12, r7;";

const char dense_closing[] =
    "push {r0-r5, r8, r9}; ldm r7, {r0-r5, r8, r9}; .irp from, r0, r1, r2, r3, r4, r5, r8, r9, r12;"
    FOLD("\\from") ".endr; pop {r0-r5, r8, r9}; .irp from, r0, r1, r2, r3, r4, r5, r8, r9;"
    FOLD("\\from") ".endr; ldr r0, =0x9e3779b1; mul r10, r0; eor r10, r10, r10, lsr #15; mul r10, r0;"
    "lsr r0, r10, #31; movs r1, #0; strd r0, r1, [r7, #16]; strd r1, r1, [r7, #24];";

/* r0 has the bit for the write flag. */
const char dense_closing_mmio[] =
    "ldr r1, =status + 4; str r0, [r1]; ubfx r2, r10, #30, #1; ldr r2, [r1, r2, lsl #2];";
const char dense_closing_branch[] = "lsls r0, r10, #3; bcc $L1; nop; $L1:";
// clang-format on
