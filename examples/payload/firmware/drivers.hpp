/* examples/payload/firmware/drivers.hpp: all that main sees of the drivers, besides Instrument. */
#pragma once

extern "C" void exti0_handler();
