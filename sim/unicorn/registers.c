/* Copies registers between the machine and Unicorn, whose API obeys the guest's privilege. */
#include "sim/unicorn/internal.h"

enum { THUMB_BIT = 24, QUADS = 8 };

static int core_id(uint32_t index)
{
    return index == REG_SP   ? UC_ARM_REG_SP
           : index == REG_LR ? UC_ARM_REG_LR
                             : UC_ARM_REG_R0 + (int)index;
}

static int other_sp_id(const Cpu *cpu)
{
    return cpu->control & CONTROL_PSP ? UC_ARM_REG_MSP : UC_ARM_REG_PSP;
}

static uint32_t get(const UnicornAdapter *adapter, int id)
{
    uint32_t value = 0;
    uc_reg_read(adapter->uc, id, &value);
    return value;
}

static void set(const UnicornAdapter *adapter, int id, uint32_t value)
{
    uc_reg_write(adapter->uc, id, &value);
}

uint32_t unicorn_register(const UnicornAdapter *adapter, uint32_t index)
{
    return index < REG_PC ? get(adapter, core_id(index)) : 0;
}

uint32_t unicorn_pc(const UnicornAdapter *adapter)
{
    return get(adapter, UC_ARM_REG_PC) | !bit_at(get(adapter, UC_ARM_REG_XPSR), THUMB_BIT);
}

/* Moves r0 to r14 and the FPU's registers in one call. */
static void transfer(const UnicornAdapter *adapter, bool to_unicorn)
{
    Cpu *cpu = &adapter->m->state.cpu;
    int ids[REG_PC + QUADS + 1];
    void *values[COUNT_OF(ids)];
    int count = 0;
    for (uint32_t index = 0; index < REG_PC; index++) {
        ids[count] = core_id(index);
        values[count++] = &cpu->r[index];
    }
    if (adapter->m->model >= CPU_CORTEX_M4) {
        for (int quad = 0; quad < QUADS; quad++) {
            ids[count] = UC_ARM_REG_Q0 + quad;
            values[count++] = &cpu->s[4 * quad];
        }
        ids[count] = UC_ARM_REG_FPSCR;
        values[count++] = &cpu->fpscr;
    }
    if (to_unicorn) {
        uc_reg_write_batch(adapter->uc, ids, values, count);
    } else {
        uc_reg_read_batch(adapter->uc, ids, values, count);
    }
}

void unicorn_load_registers(const UnicornAdapter *adapter)
{
    const Cpu *cpu = &adapter->m->state.cpu;
    /* Only a handler can regain privilege, and only a thread can choose its stack. */
    set(adapter, UC_ARM_REG_IPSR, EXCEPTION_SVC);
    set(adapter, UC_ARM_REG_CONTROL, 0);
    set(adapter, UC_ARM_REG_IPSR, 0);
    set(adapter, UC_ARM_REG_CONTROL, cpu->control & CONTROL_PSP);
    set(adapter, other_sp_id(cpu), cpu->other_sp);
    set(adapter, UC_ARM_REG_PRIMASK, cpu->primask);
    set(adapter, UC_ARM_REG_BASEPRI, cpu->basepri);
    set(adapter, UC_ARM_REG_FAULTMASK, cpu->faultmask);
    set(adapter, UC_ARM_REG_CONTROL, cpu->control);
    transfer(adapter, true);
    set(adapter, UC_ARM_REG_XPSR_NZCVQG, cpu_xpsr(cpu));
    /* This write alone makes Unicorn notice the mode. */
    set(adapter, UC_ARM_REG_APSR_NZCV, cpu_apsr(cpu));
}

void unicorn_save_masks(const UnicornAdapter *adapter)
{
    Cpu *cpu = &adapter->m->state.cpu;
    cpu->primask = (uint8_t)get(adapter, UC_ARM_REG_PRIMASK);
    cpu->basepri = (uint8_t)get(adapter, UC_ARM_REG_BASEPRI);
    cpu->faultmask = (uint8_t)get(adapter, UC_ARM_REG_FAULTMASK);
}

void unicorn_save_registers(const UnicornAdapter *adapter)
{
    Cpu *cpu = &adapter->m->state.cpu;
    const uint32_t xpsr = get(adapter, UC_ARM_REG_XPSR);
    transfer(adapter, false);
    cpu_set_nzcv(cpu, xpsr);
    cpu->q = bit_at(xpsr, 27);
    cpu->ge = xpsr >> 16 & 15;
    cpu->control = (uint8_t)get(adapter, UC_ARM_REG_CONTROL);
    /* An unprivileged thread would read 0. */
    set(adapter, UC_ARM_REG_IPSR, EXCEPTION_SVC);
    cpu->other_sp = get(adapter, other_sp_id(cpu)) & ~3U;
    set(adapter, UC_ARM_REG_IPSR, cpu->exception);
    cpu->r[REG_SP] &= ~3U;
}
