#include "imu.h"

#include "examples/common/bytes.h"
#include "examples/common/stm32f4.h"
#include "examples/obc/wiring.h"
#include "queue.h"

enum { SPI_MASTER_AT_4_MHZ = 0x34c };

typedef struct {
    _Alignas(4) uint8_t bytes[IMU_SAMPLE_SIZE];
} Burst;

static Queue bursts = QUEUE_OF(Burst, 2);

void imu_init(void)
{
    REG(GPIOA_BSRR) = IMU_SELECT_PIN;
    REG(SPI1_CR1) = SPI_MASTER_AT_4_MHZ;
    REG(EXTI_RTSR) = IMU_READY_LINE;
    REG(EXTI_IMR) = IMU_READY_LINE;
}

static uint8_t spi_exchange(uint8_t byte)
{
    REG(SPI1_DR) = byte;
    while (!(REG(SPI1_SR) & SPI_RXNE)) {
    }
    return (uint8_t)REG(SPI1_DR);
}

void exti0_handler(void)
{
    Burst burst;
    REG(EXTI_PR) = IMU_READY_LINE;
    REG(GPIOA_BSRR) = IMU_SELECT_PIN << 16;
    spi_exchange(IMU_BURST_READ);
    for (size_t i = 0; i < IMU_SAMPLE_SIZE; i++) {
        burst.bytes[i] = spi_exchange(0);
    }
    REG(GPIOA_BSRR) = IMU_SELECT_PIN;
    queue_send(&bursts, &burst); /* a sample that finds no room is dropped */
}

static Vector decode(const uint8_t *bytes, float unit)
{
    Vector counts = {(int16_t)bytes_get16(bytes), (int16_t)bytes_get16(bytes + 2),
                     (int16_t)bytes_get16(bytes + 4)};
    return vector_scale(counts, unit);
}

void imu_receive(ImuSample *sample)
{
    Burst burst;
    queue_receive(&bursts, &burst);
    sample->rate = decode(burst.bytes, 1.0F / IMU_COUNTS_PER_RAD_S);
    sample->field = decode(burst.bytes + IMU_SAMPLE_SIZE / 2, 1.0F / IMU_COUNTS_PER_MICROTESLA);
}
