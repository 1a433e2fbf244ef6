/* examples/payload/firmware/mailbox.hpp: carries items from interrupts of one priority to main. */
#pragma once
#include <stdint.h>

class InterruptsOff
{
  public:
    InterruptsOff()
    {
        __asm__ volatile("cpsid i" ::: "memory");
    }

    ~InterruptsOff()
    {
        __asm__ volatile("cpsie i\n isb" ::: "memory");
    }
};

template <typename Item, uint32_t Capacity> class Mailbox
{
    static_assert((Capacity & (Capacity - 1)) == 0, "the counts must wrap where the slots do");

  public:
    /* Drops the item if there is no room. */
    void post(Item item)
    {
        if (posted - taken < Capacity) {
            slots[posted++ % Capacity] = item;
        }
    }

    Item wait()
    {
        for (;;) {
            /* A masked interrupt still ends WFI, so none can slip in after the test. */
            const InterruptsOff guard;
            if (posted != taken) {
                return slots[taken++ % Capacity];
            }
            __asm__ volatile("wfi");
        }
    }

  private:
    Item slots[Capacity]{};
    uint32_t posted = 0, taken = 0;
};
